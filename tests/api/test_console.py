"""The console in a real browser, against a real service."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.harness.service import Service, run_command
from benchmarks.harness.studies import ENDLESS_STUDY
from stabcore.report.page import render_report
from tests.report.making import AWKWARD, FORMULA, QUICK, SCRIPT, cohort, known_study, write_table

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
PATIENCE_MILLISECONDS = 180_000
expect.set_options(timeout=PATIENCE_MILLISECONDS)
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1200, "height": 800}
at_both_widths = pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])


@contextmanager
def visiting(browser, url, refusals=(), screen=PHONE):
    """A tab that must end with no error, no dialog and no request to anywhere else.

    The browser logs each refused request as an error, so expected `refusals` are named by status.
    """
    faults = []

    def only_the_service(route):
        if route.request.url.startswith(f"{url}/"):
            return route.continue_()
        faults.append(route.request.url)
        return route.abort()

    def logged(message):
        if message.type == "error" and not any(f"of {code}" in message.text for code in refusals):
            faults.append(message.text)

    with browser.new_context(viewport=screen) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.route("http*://**", only_the_service)
        context.on("console", logged)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "dialog", lambda box: box.accept() if box.type == "confirm" else faults.append(box)
        )
        page = context.new_page()
        page.goto(f"{url}/")
        yield page
    assert faults == []


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press_by_keyboard(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("node => node === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError("Tab does not reach it")


def shows(page, shape):
    expect(page.locator("#upload-status")).to_be_empty()
    expect(page.get_by_role("heading", name=shape)).to_be_visible()


def choose_only(page, selector):
    expect(page.locator("#selectors :checked")).not_to_have_count(0)
    for box in page.locator("#selectors input").all():
        box.set_checked(box.get_attribute("value") == selector)


def run(page):
    """The job that the button submits."""
    with page.expect_response(lambda r: r.url.endswith("/jobs") and r.status == 202) as reply:
        page.get_by_role("button", name="Run the study").click()
    expect(page.get_by_role("heading", name="Studies")).to_be_focused()
    return reply.value.json()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def test_from_upload_to_report_by_keyboard(browser, url, table):
    with visiting(browser, url) as page:
        page.get_by_label("Data file").set_input_files(table)
        shows(page, "24 samples, 20 features")
        expect(page.get_by_role("columnheader", name=SCRIPT)).to_be_visible()
        choose_only(page, "f_statistic")
        page.get_by_label("List lengths").fill("4")
        press_by_keyboard(page, page.get_by_role("button", name="Run the study"))
        expect(page.get_by_role("heading", name="Studies")).to_be_focused()
        newest = page.locator("#jobs li").first
        with page.context.expect_page() as opened:
            press_by_keyboard(page, newest.get_by_role("link", name="Open the report"))
        expect(newest).to_contain_text("24 samples (<b>case 12, control 12)")
        expect(newest.get_by_role("status")).to_have_text("Signal")
        assert fits_the_screen(page)

        report = opened.value
        expect(report.get_by_role("heading", name="The list to take")).to_be_visible()
        assert set(report.locator(".shortlist bdi").all_text_contents()) == set(AWKWARD)
        assert report.locator("body script, img").count() == 0
        expect(report.locator("#answer")).to_contain_text("two studies of 24 such samples")
        figure = saved(report, report.locator("#selection-map").get_by_role("link"))
        assert ">=SUM(1,2)</text>" in figure.path().read_text()
        shortlist = saved(page, newest.get_by_role("button", name="Shortlist"))
        assert re.fullmatch(r"cohort-[\d-]{11}\w{4}-shortlist\.csv", shortlist.suggested_filename)
        assert {SCRIPT, f"'{FORMULA}"} <= set(pd.read_csv(shortlist.path()).feature)


@at_both_widths
def test_what_is_studied_is_what_the_page_shows(browser, url, client, tmp_path, screen):
    path = tmp_path / f"edited-{screen['width']}.csv"
    frame = cohort(n_samples=18).rename(columns={"class": "tissue"})
    frame = frame.assign(strain=list("abc") * 6)
    with visiting(browser, url, [422], screen) as page:
        for content, outcome in (
            ("sample,g\n", "#upload-problem p"),
            (frame.to_csv(), "text=tissue"),
        ):
            path.write_text(content)
            page.get_by_label("Data file").set_input_files(path)
            expect(page.locator(outcome).first).to_be_visible()
            # A browser reports no change for a file that its input still holds.
            expect(page.get_by_label("Data file")).to_have_value("")
        expect(page.locator("#upload-problem")).to_contain_text("Name one as “Outcome: classes”.")
        page.get_by_role("button", name="tissue").click()
        shows(page, "18 samples, 20 features")

        frame.drop(columns="g19").to_csv(path)
        page.get_by_label("strain").select_option("label")
        expect(page.locator("#upload-problem")).to_contain_text("has changed since you chose it")
        page.get_by_label("Data file").set_input_files(path)
        page.get_by_role("button", name="strain").click()
        shows(page, "18 samples, 19 features")
        choose_only(page, "f_statistic")
        for lengths, message in (("0", "List lengths should be"), ("99", "only 19 features")):
            page.get_by_label("List lengths").fill(lengths)
            page.get_by_role("button", name="Run the study").click()
            expect(page.locator("#study-problem")).to_contain_text(message)

        page.get_by_label("List lengths").fill("3")
        page.get_by_label("c (6)").uncheck()
        page.get_by_text("Leave out samples").click()
        page.get_by_label("Samples or features to leave out").fill("g18")
        page.get_by_label("List lengths").press("Enter")
        expect(page.locator("#jobs li").first).to_contain_text(path.name)
        assert fits_the_screen(page)
    [studied] = [each for each in client.datasets() if each.name == path.name]
    assert (studied.classes, studied.n_features) == ({"a": 6, "b": 6}, 18)
    assert next(client.jobs()).dataset_id == studied.id


@at_both_widths
def test_nothing_carries_over_to_the_next_file(browser, url, client, tmp_path, screen):
    sheet, path = tmp_path / "samples.csv", tmp_path / "values.csv"
    cohort().drop(columns="class").to_csv(path)
    with visiting(browser, url, screen=screen) as page:
        page.get_by_label("Data file").set_input_files(
            [EXAMPLES / "samples.csv", EXAMPLES / "counts.csv"]
        )
        shows(page, "40 samples, 300 features")
        expect(page.get_by_label("batch", exact=True)).to_have_value("batch")
        expect(page.locator("#steps")).to_contain_text("TMM")
        page.get_by_label("Design").select_option("stability_study")
        job = run(page)
        client.cancel(job["id"])
        # The preset alone would leave the counts raw and the batch in.
        assert job["spec"]["preprocessing"]["normalization"] == "tmm"
        assert (job["spec"]["covariates"], len(job["spec"]["selectors"])) == (["batch"], 15)
        page.get_by_label("Preprocessing").select_option("binarize")
        page.get_by_label("Kind of measurement").select_option("intensities")
        expect(page.locator("#steps")).to_contain_text("median ratio")

        page.get_by_label("Data file").set_input_files(write_table(tmp_path / "logged.csv"))
        shows(page, "24 samples, 20 features")
        expect(page.get_by_role("button", name="Remove the sheet")).to_be_hidden()
        expect(page.get_by_label("Preprocessing")).to_have_value("")
        expect(page.locator("#steps")).to_have_text(
            "Values will be clipped where far beyond all others."
        )

        for n_samples in (24, 20):
            cohort()["class"][:n_samples].to_csv(sheet)
            if n_samples == 24:
                page.get_by_label("Data file").set_input_files([path, sheet])
            else:
                page.get_by_label("Sample sheet").set_input_files(sheet)
            shows(page, f"{n_samples} samples, 20 features")


def test_a_study_scores_new_samples_and_runs_again_with_changes(browser, url, client, tmp_path):
    dataset = client.upload(write_table(tmp_path / "again.csv"))
    first = client.wait(client.submit(dataset.id, **QUICK, seed=4).id)
    cohort()[:2].drop(columns="class").rename({"s0": FORMULA}).to_csv(new := tmp_path / "new.csv")
    with visiting(browser, url, screen=DESKTOP) as page:
        row = page.locator("#jobs li").first
        row.get_by_label("Score new samples").set_input_files(new)
        predictions = saved(page, row.get_by_role("button", name="Save the predictions"))
        predicted = pd.read_csv(predictions.path()).set_index("sample").predicted
        assert predicted.to_dict() == {f"'{FORMULA}": "<b>case", "s1": "control"}

        row.get_by_role("button", name="Run again with changes").click()
        page.get_by_label("ReliefF ensemble").uncheck()
        second = run(page)
    assert second["dataset_id"] == dataset.id
    assert second["spec"] == first.spec | {"selectors": first.spec["selectors"][:1]}


@at_both_widths
def test_deleting_a_study_says_that_its_data_is_left(browser, url, client, tmp_path, screen):
    dataset = client.upload(write_table(tmp_path / "long.csv", n_samples=60, n_features=500))
    job = client.submit(dataset.id, **ENDLESS_STUDY)
    with visiting(browser, url, [404], screen) as page:
        row = page.locator("#jobs li", has_text="long.csv")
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


def test_with_a_key_and_a_sub_path_a_report_outlasts_its_tab(browser, table, tmp_path):
    key = run_command("keys", "create", "lab", data_dir=tmp_path).stdout.strip()
    with Service("serve", tmp_path, workers=1, log_level="WARNING", root_path="/lab") as service:
        home = str(service.client.http.base_url.copy_with(path="/lab"))
        with visiting(browser, home, refusals=[401]) as page:
            for attempt, prompt in (("wrong", "can make you one"), (key, "not accepted")):
                expect(page.locator("#key-note")).to_contain_text(prompt)
                with page.expect_navigation():
                    page.get_by_label("API key").fill(attempt)
                    page.keyboard.press("Enter")
            expect(page.get_by_text("There are no studies.")).to_be_visible()
            page.get_by_label("Data file").set_input_files(table)
            choose_only(page, "f_statistic")
            page.get_by_label("List lengths").fill("4")
            run(page)
            link = page.get_by_role("link", name="Open the report").evaluate("node => node.href")
            tab = page.context.new_page()
            tab.goto(link)
            expect(tab.get_by_role("heading", name="The list to take")).to_be_visible()
            metrics = saved(page, page.get_by_role("button", name="Metrics"))
            assert "dice" in set(pd.read_csv(metrics.path()).metric)
            page.close()
            tab.reload()
            expect(tab.get_by_role("heading", name="The list to take")).to_be_visible()


@at_both_widths
def test_the_examples_on_the_docs_page_work(browser, url, client, table, screen):
    def opened(operation):
        block = page.locator(f"[id$='-{operation}']")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        return block

    def execute(block):
        with page.expect_response(lambda reply: reply.request.method == "POST") as sent:
            block.get_by_role("button", name="Execute").click()
        assert sent.value.ok, sent.value.text()
        return sent.value.json()

    with visiting(browser, url, screen=screen) as page:
        page.goto(f"{url}/docs")
        upload = opened("upload_dataset")
        upload.locator("tr[data-property-name]").first.locator("[type=file]").set_input_files(table)
        dataset = execute(upload)
        job = opened("submit_job")
        body = json.loads(job.locator("textarea").input_value()) | {"dataset_id": dataset["id"]}
        job.locator("textarea").fill(json.dumps(body))
        client.cancel(execute(job)["id"])


def test_printing_shows_what_is_folded_away(browser):
    done = known_study("classes")
    with browser.new_page() as page:
        page.set_content(render_report(done.result, done.archive))
        folded = page.locator("#lists table").first
        assert not folded.evaluate("node => node.checkVisibility()")
        page.emulate_media(media="print")
        assert folded.evaluate("node => node.checkVisibility()")


def test_a_job_says_which_answers_it_waits_for(browser, url, client, toy_id):
    selectors = [{"method": "external", "name": SCRIPT}]
    job = client.submit(toy_id, selectors=selectors)
    with visiting(browser, url) as page:
        card = page.locator("#jobs li").first
        expect(card).to_contain_text(f"It needs the answers to 111 tasks of {SCRIPT}")
        client.answer(job.id, next(client.tasks(job.id)).id, ["g0"])
        expect(card).to_contain_text("110 tasks")
        assert fits_the_screen(page)
        card.get_by_role("button", name="Cancel").click()
        expect(card.get_by_role("status")).to_have_text("Canceled")


def test_a_finished_study_shows_what_was_made_of_each_column(browser, url, tmp_path):
    path = tmp_path / "with-a-rival.csv"
    path.write_text(cohort(n_samples=18).assign(strain=list("abc") * 6).to_csv())
    with visiting(browser, url) as page:
        page.get_by_label("Data file").set_input_files(path)
        choose_only(page, "f_statistic")
        run(page)
        newest = page.locator("#jobs li").first
        expect(newest.get_by_role("link", name="Open the report")).to_be_visible()
        newest.get_by_text("Could something else explain it?").click()
        expect(newest.get_by_role("row", name="strain")).to_contain_text("Left alone")
