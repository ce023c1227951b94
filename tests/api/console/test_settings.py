"""What the user has said stays said: through a change of role, a reload and a rerun."""

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.api.console.driving import DESKTOP, drop, role_of, run, shows, unfold, visiting
from tests.report.making import cohort


@pytest.fixture
def path(tmp_path):
    about = {"room": list("xxxxyyyy") * 3, "strain": list("aabb") * 6, "diet": list("uvw") * 8}
    cohort().assign(**about).to_csv(tmp_path / "mice.csv")
    return tmp_path / "mice.csv"


def submitted(page, client):
    job = run(page)
    client.cancel(job["id"])
    return job["spec"], next(each for each in client.datasets() if each.id == job["dataset_id"])


def test_a_reload_and_a_new_role_lose_nothing(browser, url, client, path):
    with visiting(browser, url) as page:
        drop(page, path)
        unfold(page, "Leave out samples")
        page.get_by_label("Samples or features to leave out").fill("s0\ns1")
        page.keyboard.press("Tab")
        shows(page, "22 samples")
        unfold(page, "Make the signature a test")
        page.get_by_label("Class to find").select_option("control")
        page.get_by_label("At this percentage").fill("0.9")
        page.keyboard.press("Tab")
        expect(page.locator("#study-problem")).to_contain_text("such as 90")
        assert page.get_by_label("At this percentage").evaluate("node => !node.validity.valid")
        page.get_by_label("At this percentage").fill("90")
        unfold(page, "Selectors and other settings")
        page.get_by_label("Seed").fill("7")
        page.keyboard.press("Tab")
        expect(page.locator("#plan")).to_contain_text("seed 7")

        page.reload()
        expect(page.locator("#plan")).to_contain_text("seed 7")
        expect(page.get_by_label("Samples or features to leave out")).to_have_value("s0\ns1")
        role_of(page, "room").select_option("batch")
        spec, dataset = submitted(page, client)
        assert (spec["seed"], spec["decision"]["specificity"]) == (7, 0.9)
        assert (spec["covariates"], dataset.n_samples) == (["room"], 22)

        # The file itself, dropped again, is no reason to start afresh either.
        drop(page, path)
        expect(page.locator("#files-note")).to_contain_text("settings are kept")
        again, uploaded = submitted(page, client)
        assert (again, uploaded.sha256, uploaded.revised_from) == (spec, dataset.sha256, None)

        page.get_by_label("Samples or features to leave out").fill("")
        page.keyboard.press("Tab")
        shows(page, "24 samples")


def test_only_the_role_that_the_keys_stop_at_counts(browser, url, client, path):
    with visiting(browser, url) as page:
        drop(page, path)
        shows(page, "24 samples")
        role_of(page, "room").focus()
        # The way from no role to the batch leads through every kind of outcome.
        for _ in range(6):
            page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("#plan")).to_contain_text("adjusted for room")
        role_of(page, "strain").focus()
        page.keyboard.type("cov")
        page.keyboard.press("Tab")
        roles = {"class": "label", "room": "batch", "strain": "covariate"}
        assert submitted(page, client)[1].roles == roles

        role_of(page, "diet").focus()
        page.keyboard.press("ArrowDown")
        # A click elsewhere settles it too.
        _, dataset = submitted(page, client)
        assert set(dataset.classes) == set("uvw")
        expect(role_of(page, "class")).to_have_value("")
        assert "class" in [column.name for column in dataset.reading.columns]


def test_a_rerun_keeps_what_the_page_cannot_show(browser, url, client, tmp_path):
    rng = np.random.default_rng(0)
    about = {"age": rng.normal(60, 9, 24), "room": list("xxxxyyyy") * 3, "diet": list("uvw") * 8}
    cohort().assign(**about).to_csv(path := tmp_path / "tuned.csv")
    settings = {
        "selectors": [
            {"method": "f_statistic"},
            {"method": "relieff", "name": "few", "ensemble": {"bags": 3}},
            {"method": "svm"},
        ],
        "resampling": {"repeats": 3},
        "preprocessing": {"imputation": "left_censored"},
        "covariates": ["diet"],
        "subgroups": ["age"],
        "lists": [{"name": "a=b", "features": ["g5", "g6"]}],
        "permutations": 5,
        "top_k": [4, 8],
        "seed": 4,
    }
    first = client.submit(client.upload(path, true_features=["g5"]).id, **settings)
    client.cancel(first.id)
    with visiting(browser, url, screen=DESKTOP) as page:
        newest = page.locator("#jobs > li").first
        newest.get_by_role("button", name="Run again with changes").click()
        expect(page.locator("#plan")).to_contain_text("It is the same as the earlier study.")
        expect(page.locator("#kept")).to_contain_text("resampling")
        assert submitted(page, client)[0] == first.spec

        role_of(page, "room").select_option("batch")
        page.get_by_label("SVM weights").uncheck()
        page.get_by_label("Your own lists").fill("")
        spec, dataset = submitted(page, client)
        changed = {"selectors": first.spec["selectors"][:2], "lists": []}
        assert spec == first.spec | changed | {"covariates": ["room", "diet"]}
        assert dataset.options["true_features"] == ["g5"]

        page.get_by_role("button", name="Use the defaults instead").click()
        assert submitted(page, client)[0]["resampling"]["repeats"] == 10


def test_another_outcome_has_no_class_to_find_yet(browser, url, client, tmp_path):
    cohort().assign(arm=["control", "control", "drug", "drug"] * 6).to_csv(tmp_path / "arms.csv")
    with visiting(browser, url) as page:
        drop(page, tmp_path / "arms.csv")
        unfold(page, "Make the signature a test")
        page.get_by_label("Class to find").select_option("control")
        role_of(page, "arm").select_option("label")
        expect(page.get_by_label("Class to find")).to_contain_text("drug")
        assert submitted(page, client)[0]["decision"] is None


def test_a_column_that_was_left_out_can_be_brought_back(browser, url, client, path):
    stored = client.upload(path, ignore=["room", "s0"])
    with visiting(browser, url) as page:
        row = page.locator("#datasets li", has_text=f"no. {stored.id[-4:]}").first
        expect(row).to_contain_text("Outcome: class · Left out: room and s0")
        row.get_by_role("button", name="New study").click()
        expect(role_of(page, "room")).to_have_value("ignore")
        expect(page.get_by_label("Samples or features to leave out")).to_have_value("s0")
        role_of(page, "room").select_option("batch")
        dataset = submitted(page, client)[1]
        assert (dataset.roles["room"], dataset.options["ignore"]) == ("batch", ["s0"])


def test_the_studys_own_samples_are_not_offered_as_its_test_set(url, client, tmp_path):
    for seed in (1, 2):
        cohort(seed=seed).to_csv(tmp_path / f"{seed}.csv")
    ids = [f"s{at}" for at in range(24)]
    own, revised, rest = (
        client.upload(tmp_path / "1.csv", ignore=gone) for gone in (ids[:8], ids[:6], ids[8:])
    )
    other = client.upload(tmp_path / "2.csv")
    offers = httpx.post(f"{url}/v1/console/offers", json={"dataset_id": own.id}, timeout=60).json()
    offered = {each["id"] for each in offers["test_sets"]}
    assert offered & {own.id, revised.id, rest.id, other.id} == {rest.id, other.id}
