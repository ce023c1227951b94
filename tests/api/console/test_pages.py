"""The pages beside the console: the key, the report and /docs."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.harness.service import Service, run_command
from stabcore.report.page import render_report
from tests.api.console.driving import (
    DESKTOP,
    choose_only,
    drop,
    run,
    saved,
    visiting,
)
from tests.report.making import known_study


@pytest.mark.thorough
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
            drop(page, table)
            choose_only(page, "f_statistic", "4")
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


@pytest.mark.thorough
def test_the_examples_on_the_docs_page_work(browser, url, client, table, job_id):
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

    with visiting(browser, url, screen=DESKTOP) as page:
        page.goto(f"{url}/docs")
        upload = opened("upload_dataset")
        upload.locator("tr[data-property-name]").first.locator("[type=file]").set_input_files(table)
        dataset = execute(upload)
        job = opened("submit_job")
        body = json.loads(job.locator("textarea").input_value()) | {"dataset_id": dataset["id"]}
        job.locator("textarea").fill(json.dumps(body))
        client.cancel(execute(job)["id"])
        scoring = opened("predict_samples")
        scoring.get_by_placeholder("job_id").fill(job_id)
        scoring.locator("[type=file]").first.set_input_files(table)
        assert len(execute(scoring)["items"]) == 24
        assert execute(opened("upload_values"))["n_samples"] == 6


def test_printing_shows_what_is_folded_away(browser):
    done = known_study("classes")
    with browser.new_page() as page:
        page.set_content(render_report(done.result, done.archive))
        folded = page.locator("#lists table").first
        assert not folded.evaluate("node => node.checkVisibility()")
        page.emulate_media(media="print")
        assert folded.evaluate("node => node.checkVisibility()")
