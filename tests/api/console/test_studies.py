"""Running, repeating and deleting studies."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.harness.studies import ENDLESS_STUDY
from benchmarks.verdicts.sheet_scenarios import SCENARIOS
from tests.analyses.test_sites import counts, cycles
from tests.api.console.driving import (
    at_both_widths,
    choose_only,
    drop,
    finished,
    fits_the_screen,
    press_by_keyboard,
    role_of,
    run,
    saved,
    shows,
    typed_column,
    unfold,
    visiting,
)
from tests.report.making import AWKWARD, FORMULA, QUICK, SCRIPT, cohort, write_table


def test_from_upload_to_report_by_keyboard(browser, url, table):
    with visiting(browser, url) as page:
        drop(page, table)
        shows(page, "24 samples, 20 features")
        expect(page.get_by_role("columnheader", name=SCRIPT)).to_be_visible()
        choose_only(page, "f_statistic", "4")
        press_by_keyboard(page, page.get_by_role("button", name="Run the study"))
        expect(page.get_by_role("heading", name="Studies")).to_be_focused()
        newest = page.locator("#jobs > li").first
        with page.context.expect_page() as opened:
            press_by_keyboard(page, newest.get_by_role("link", name="Open the report"))
        expect(newest).to_contain_text("24 samples (<b>case 12, control 12)")
        expect(newest.get_by_role("status")).to_have_text("Signal")
        assert set(newest.locator(".answer li").all_text_contents()) == set(AWKWARD)

        report = opened.value
        expect(report.get_by_role("heading", name="The list to take")).to_be_visible()
        assert set(report.locator(".shortlist bdi").all_text_contents()) == set(AWKWARD)
        assert report.locator("body script, img").count() == 0
        expect(report.locator("#answer")).to_contain_text("two studies of 24 such samples")
        report.locator(".fold:has(#selection-map) > summary").click()
        figure = saved(report, report.locator("#selection-map").get_by_role("link"))
        assert ">=SUM(1,2)</text>" in figure.path().read_text()
        shortlist = saved(page, newest.get_by_role("button", name="Shortlist"))
        assert re.fullmatch(r"cohort-[\d-]{11}\w{4}-shortlist\.csv", shortlist.suggested_filename)
        assert {SCRIPT, f"'{FORMULA}"} <= set(pd.read_csv(shortlist.path()).feature)


@at_both_widths
def test_deleting_a_study_says_that_its_data_is_left(browser, url, client, tmp_path, screen):
    dataset = client.upload(write_table(tmp_path / "long.csv", n_samples=60, n_features=500))
    job = client.submit(dataset.id, **ENDLESS_STUDY)
    with visiting(browser, url, [404], screen) as page:
        row = page.locator("#jobs > li", has_text="long.csv")
        expect(row.get_by_role("progressbar")).to_be_visible()
        row.get_by_role("button", name="Cancel").click()
        expect(row.get_by_role("status")).to_have_text("Canceled")
        row.get_by_role("button", name="Delete").click()
        expect(page.locator("#left-behind")).to_contain_text("long.csv, is still on the service")
        stored = page.locator("#datasets li", has_text="long.csv")
        stored.get_by_role("button", name="New study").click()
        shows(page, "60 samples, 500 features")
        stored.get_by_role("button", name="Delete").click()
        expect(stored).to_have_count(0)
        expect(page.get_by_role("button", name="Run the study")).to_be_hidden()
        page.goto(f"{url}/report?job={job.id}")
        expect(page.get_by_role("heading", name="This study is not here")).to_be_visible()
    assert dataset.id not in [each.id for each in client.datasets()]


def test_a_running_study_shows_its_answer_and_scores_samples(
    browser, url, client, wide_id, tmp_path
):
    selectors = [{"method": "panel"}, *ENDLESS_STUDY["selectors"]]
    (new := tmp_path / "new.csv").write_text("sample,g0,g1,g2\nhigh,4,4.2,3.9\nlow,0,0.1,0.2\n")
    job = client.submit(wide_id, selectors=selectors, top_k=[3])
    try:
        with visiting(browser, url) as page:
            card = page.locator("#jobs > li").first
            expect(card.locator(".answer li")).to_have_count(3)
            expect(card).to_contain_text("The study is still running.")
            expect(card.get_by_role("status")).to_have_text("Signal")
            assert sorted(card.locator(".answer li").all_text_contents()) == ["g0", "g1", "g2"]
            card.get_by_role("button", name="Score new samples").click()
            drop(card, new)
            expect(card.get_by_role("row", name="high case")).to_be_visible()
            card.get_by_role("button", name="Cancel").click()
            expect(card.get_by_role("status")).to_have_text("Canceled")
            expect(card.get_by_label("Data files")).to_be_hidden()
    finally:
        client.cancel(job.id)


def test_a_job_says_which_answers_it_waits_for(browser, url, client, toy_id):
    selectors = [{"method": "external", "name": SCRIPT}]
    job = client.submit(toy_id, selectors=selectors)
    with visiting(browser, url) as page:
        card = page.locator("#jobs > li").first
        expect(card).to_contain_text(f"It needs the answers to 111 tasks of {SCRIPT}")
        client.answer(job.id, next(client.tasks(job.id)).id, ["g0"])
        expect(card).to_contain_text("110 tasks")
        assert fits_the_screen(page)
        card.get_by_role("button", name="Cancel").click()
        expect(card.get_by_role("status")).to_have_text("Canceled")


@at_both_widths
def test_a_study_that_is_run_again_follows_the_corrections(browser, url, tmp_path, screen):
    """The only difference between the classes is that of the room which most of each was in."""
    frame = cohort(effect=0)
    rooms = np.where((np.arange(24) % 2 == 0) != (np.arange(24) < 4), 1, 2)
    frame.iloc[rooms == 1, :8] += 4
    (frame.assign(room=rooms).round(3)).to_csv(path := tmp_path / "rooms.csv")
    with visiting(browser, url, screen=screen) as page:
        drop(page, path)
        choose_only(page, "f_statistic", "3")
        assert run(page)["spec"]["covariates"] == []
        expect(finished(page).get_by_role("status")).to_have_text("Signal")

        finished(page).get_by_role("button", name="Run again with changes").click()
        expect(page.locator("#plan")).to_contain_text("It is the same as the earlier study.")
        typed_column(page, "ROOM").select_option("batch")
        expect(role_of(page, "room")).to_have_value("batch")
        page.get_by_label("Kind of measurement").select_option("log_intensities")
        spec = run(page)["spec"]
        assert (spec["covariates"], spec["top_k"], len(spec["selectors"])) == (["room"], [3], 1)
        assert spec["preprocessing"]["imputation"] == "left_censored"
        expect(finished(page).get_by_role("status")).to_have_text("No signal")
        first, second = (page.locator("#jobs .about").nth(at) for at in (1, 0))
        expect(first).to_contain_text("not adjusted · other numbers")
        expect(second).to_contain_text("adjusted for room · logged intensities")


@at_both_widths
def test_only_what_fits_the_data_is_offered(browser, url, client, table, screen):
    with visiting(browser, url, screen=screen) as page:
        drop(page, table)
        unfold(page, "Selectors and other settings")
        designs = page.get_by_label("Design").locator("option")
        expect(designs).to_have_text([re.compile("Standard"), re.compile("Full comparison")])
        expect(
            page.locator("#selectors [value=diff_criterion], #selectors [value=cox_score]")
        ).to_have_count(0)
        page.get_by_label("Preprocessing").select_option("binarize")
        page.get_by_label("Design").select_option("ses")
        expect(page.locator("#selectors [value=diff_criterion]")).to_be_checked()
        job = run(page)
        client.cancel(job["id"])
        assert (job["spec"]["preset"], job["spec"]["preprocessing"]["binarize"]) == ("ses", True)
        page.get_by_label("Preprocessing").select_option("")
        expect(page.locator("#study-problem")).to_contain_text(
            "half samples” does not fit these data"
        )


@at_both_widths
def test_data_sets_become_cohorts_or_a_test_set(browser, url, client, tmp_path, screen):
    both = cohort(n_samples=48)
    halves = {
        f"{name}-{screen['width']}.csv": both[at : at + 24] for name, at in (("n", 0), ("s", 24))
    }
    for name, half in halves.items():
        half.to_csv(tmp_path / name)
    north, south = (client.upload(tmp_path / name) for name in halves)
    with visiting(browser, url, screen=screen) as page:
        page.locator("#datasets li", has_text=north.name).get_by_role(
            "button", name="New study"
        ).click()
        unfold(page, "Make the signature a test")
        # A listed data set may have those words in its name too.
        test_set = page.locator("#study").get_by_label("Test set")
        test_set.select_option(label=south.name)
        expect(page.locator("#plan")).to_contain_text(f"tested on {south.name}")
        assert test_set.locator(f"[value={north.id}]").count() == 0
        job = run(page)
        client.cancel(job["id"])
        assert (job["dataset_id"], job["test_dataset_id"]) == (north.id, south.id)

        for each in (north, south):
            page.get_by_role("checkbox", name=each.name).check()
        page.get_by_role("button", name="Combine").click()
        shows(page, "48 samples, 20 features")
        expect(role_of(page, "cohort")).to_have_value("cohort")
        job = run(page)
        client.cancel(job["id"])
        assert (job["spec"]["covariates"], job["test_dataset_id"]) == (["cohort"], None)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [("It follows from the outcome", "Signal"), ("It came first", "No signal")],
)
def test_one_click_answers_what_a_study_depends_on(browser, url, client, tmp_path, answer, verdict):
    SCENARIOS["mediator"](np.random.default_rng(0)).table.to_csv(tmp_path / "crp.csv", index=False)
    settings = QUICK | {"selectors": [{"method": "f_statistic"}]}
    client.wait(client.submit(client.upload(tmp_path / "crp.csv").id, **settings).id)
    with visiting(browser, url) as page:
        newest = page.locator("#jobs > li").first
        expect(newest.get_by_role("status")).to_have_text("Depends")
        expect(newest.get_by_role("columnheader", name="crp_band")).to_be_visible()
        expect(newest.get_by_role("button", name="Signature")).to_be_visible()
        newest.get_by_role("button", name=answer).click()
        expect(newest.get_by_role("status")).to_have_text(verdict)


def test_a_signature_is_transferred_and_then_calls_the_sites_samples(
    browser, url, client, tmp_path
):
    for name, (X, y) in {"study": counts(60, 0), "batch": cycles(20, 1)}.items():
        X.assign(label=y).to_csv(tmp_path / f"{name}.csv", index_label="sample")
    dataset = client.upload(tmp_path / "study.csv")
    brief = {"top_k": [4], "resampling": {"repeats": 2}, "permutations": 2, "forecast": None}
    client.wait(client.submit(dataset.id, selectors=[{"method": "panel"}], **brief).id)
    with visiting(browser, url) as page:
        card = page.locator("#jobs > li").first
        card.get_by_role("button", name="Score new samples").click()
        drop(card, tmp_path / "batch.csv")
        expect(card.get_by_role("cell", name="No call")).to_have_count(20)
        card.get_by_role("button", name="Transfer to a site").click()
        card.get_by_label("Name of the site").fill("Pune")
        card.get_by_role("button", name="Transfer", exact=True).click()
        expect(card).to_contain_text("Transferred with 20 samples")
        card.get_by_role("button", name="Score new samples").click()
        expect(card.get_by_role("cell", name="control", exact=True).first).to_be_visible()
