"""The verdict, the associations, the signature, its predictions and the cohorts, over HTTP."""

import csv
import io

import numpy as np
import pytest

from benchmarks.verdicts.more_scenarios import SCENARIOS
from stabcore.client import ServiceError

BRIEF = {"selectors": [{"method": "svm"}, {"method": "f_statistic"}], "resampling": {"repeats": 2}}


def finished(client, folder, name):
    table = SCENARIOS[name](np.random.default_rng(0)).table
    table.to_csv(folder / "study.csv", index=False)
    job = client.wait(
        client.submit(client.upload(folder / "study.csv").id, permutations=2, **BRIEF).id
    )
    return job, table


@pytest.fixture(scope="module")
def with_cohorts(client, tmp_path_factory):
    return finished(client, tmp_path_factory.mktemp("answers"), "three_platforms")


def rows_of(client, job, name):
    text = client.http.get(f"/v1/jobs/{job.id}/{name}").content.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def test_associations_come_smallest_p_first_in_pages_and_as_csv(client, with_cohorts):
    job, _ = with_cohorts
    items = list(client.associations(job.id))
    assert len(items) == 300
    assert sorted(each.p_value for each in items) == pytest.approx([each.p_value for each in items])
    found = {each.feature for each in items if each.q_value <= 0.05}
    assert len(found) == job.verdict.n_discoveries >= 5
    assert found <= set(SCENARIOS["three_platforms"](np.random.default_rng(0)).markers)
    rows = rows_of(client, job, "associations.csv")
    assert [float(row["mean_case"]) for row in rows] == [each.class_means["case"] for each in items]


def test_both_shortlist_routes_default_to_the_recommended_list_and_say_so(client, with_cohorts):
    job, _ = with_cohorts
    recommendation = client.result(job.id).recommendation
    page, choice = client.http.get(f"/v1/jobs/{job.id}/features").json(), recommendation.choices[0]
    rows = rows_of(client, job, "features.csv")
    assert (page["selector"], page["k"]) == (choice.selector, choice.k)
    assert {(row["selector"], int(row["k"])) for row in rows} == {(choice.selector, choice.k)}
    listed = sorted((each["place"], each["feature"]) for each in page["items"] if each["place"])
    assert (
        [name for _, name in listed] == recommendation.features == client.signature(job.id).features
    )
    assert [row.cohort for row in client.cohorts(job.id).items] == ["S0", "S1", "S2"]


def test_new_samples_are_scored_in_any_layout_and_nothing_is_stored(client, with_cohorts, tmp_path):
    job, table = with_cohorts
    features, new, before = (
        client.signature(job.id).features,
        tmp_path / "new.csv",
        list(client.datasets()),
    )
    table.to_csv(new, index=False)
    batch = client.predict(job.id, new).items
    assert np.mean([each.predicted for each in batch] == table["class"]) > 0.75

    table.set_index("sample")[["study", *features[::-1]]][40:41].T.to_csv(new, sep="\t")
    (alone,) = client.predict(job.id, new).items
    assert (alone.sample, alone.score) == ("s40", pytest.approx(batch[40].score, rel=1e-12))
    assert list(client.datasets()) == before

    table.drop(columns=features).to_csv(new, index=False)
    with pytest.raises(ServiceError, match=repr(features[0])):
        client.predict(job.id, new)


def test_without_a_signal_there_is_no_signature(client, tmp_path):
    job, _ = finished(client, tmp_path, "batch_is_class")
    assert job.verdict.conclusion == "confounded"
    for ask in (client.signature, lambda job_id: client.predict(job_id, tmp_path / "study.csv")):
        with pytest.raises(ServiceError, match="cannot be told apart") as refusal:
            ask(job.id)
        assert (refusal.value.problem.status, refusal.value.kind) == (409, "no-signature")
    assert len(list(client.rankings(job.id, top=1))) == 2 * 7
