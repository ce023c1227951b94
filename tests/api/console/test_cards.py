"""What a finished study's card says, and how it shows new samples."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.api.console.driving import drop, finished, visiting
from tests.report.making import QUICK, cohort, write_table

CASE = "<b>case"


@pytest.fixture(scope="module")
def job(client, tmp_path_factory):
    """Features that part the classes completely earn it a warning."""
    table = write_table(tmp_path_factory.mktemp("card") / "parted.csv", effect=9)
    decision = {"positive": CASE, "specificity": 0.9}
    settings = QUICK | {"selectors": [{"method": "f_statistic"}], "decision": decision}
    return client.wait(client.submit(client.upload(table).id, **settings).id)


def test_the_card_has_the_reports_words_its_warnings_and_its_threshold(browser, url, client, job):
    told = client.http.post(f"/v1/console/jobs/{job.id}/card").json()
    answer, warnings = told["answer"], [each["message"] for each in told["cautions"]]
    assert warnings
    assert set(warnings) <= {each.message for each in client.result(job.id).warnings}
    sentences = [answer[part] for part in ("headline", "reason", "advice", "biology")]
    sentences += [*answer["steps"], *warnings]
    sentences += [f"{each['figure'] or ''} {each['text']}" for each in answer["points"]]
    with visiting(browser, url) as page:
        card = finished(page)
        expect(card).to_contain_text(f"{client.signature(job.id).decision.threshold:.3g}")
        report = page.context.new_page()
        report.goto(f"{url}/report?job={job.id}")
        # The page has names of its own for the fields that a sentence may mention.
        for sentence in (each for each in sentences if "`" not in each):
            expect(card).to_contain_text(sentence)
        for sentence in sentences[:3]:
            expect(report.locator("body")).to_contain_text(sentence)


def test_samples_with_other_names_get_a_column_for_each_class(browser, url, job, tmp_path):
    values = cohort(n_samples=6, effect=9, seed=8).drop(columns="class")
    probes = [f"probe{at}" for at in range(values.shape[1])]
    values.set_axis(probes, axis=1).to_csv(new := tmp_path / "new.csv")
    pd.Series(values.columns, probes).to_csv(names := tmp_path / "names.tsv", sep="\t")
    with visiting(browser, url, [422]) as page:
        card = finished(page)
        card.get_by_role("button", name="Score new samples").click()
        drop(card, new)
        expect(card.get_by_role("alert")).to_be_visible()
        drop(card, names, on="Other names of features")
        scored = card.get_by_role("table", name="6 new samples")
        expect(scored).to_be_visible()
        titles, *rows = (each.split("\t") for each in scored.locator("tr").all_inner_texts())
    shown = pd.DataFrame(rows, columns=titles)
    assert shown.Predicted.tolist() == [CASE, "control"] * 3
    for name in (CASE, "control"):
        is_likely = shown[f"Probability of {name}"].str.strip("<> ").astype(float) > 0.5
        assert is_likely.tolist() == (shown.Predicted == name).tolist()
