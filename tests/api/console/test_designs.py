"""Trials, several omics, contrasts and tests, from the files to the report."""

import json

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.api.console.driving import (
    at_both_widths,
    choose_only,
    drop,
    finished,
    opened_report,
    role_of,
    run,
    saved,
    shows,
    typed_column,
    unfold,
    visiting,
)
from tests.making import single_cells
from tests.report.making import FORMULA, cohort


def noise(n_samples, n_features, prefix, seed=0):
    values = np.random.default_rng(seed).normal(size=(n_samples, n_features)).round(3)
    samples = pd.Index([f"s{at}" for at in range(n_samples)], name="sample")
    return pd.DataFrame(values, samples).add_prefix(prefix)


def written(path, frame):
    frame.to_csv(path)
    return path


@pytest.mark.thorough
@at_both_widths
def test_a_trial_is_studied_by_its_change(browser, url, tmp_path, screen):
    frame = noise(40, 12, "g") + 3 * np.repeat(noise(20, 12, "g", seed=1).to_numpy(), 2, axis=0)
    about = {"class": np.repeat(["drug", "placebo"], 20), "patient": np.arange(40) // 2}
    frame = frame.assign(**about, when=["before", "after"] * 20)
    frame.loc[(frame["class"] == "drug") & (frame.when == "after"), ["g0", "g1"]] += 6
    with visiting(browser, url, screen=screen) as page:
        drop(page, written(tmp_path / "trial.csv", frame))
        role_of(page, "when").select_option("visit")
        unfold(page, "Ask another question")
        page.get_by_label("Over the visits").select_option("change")
        choose_only(page, "f_statistic", "2")
        assert run(page)["spec"]["pattern"] == "change"
        expect(finished(page)).to_contain_text("subjects in patient · visits in when")
        listed = opened_report(page).locator(".shortlist bdi").all_text_contents()
        assert set(listed) == {"g0", "g1"}


@at_both_widths
def test_two_blocks_are_studied_and_scored_together(browser, url, tmp_path, screen):
    genes, panel = noise(24, 15, "g"), noise(24, 6, "p", seed=1)
    genes.iloc[::2, 0] += 4
    panel.iloc[::2, 0] += 4
    # The sheet is the largest file, and a block has its samples across.
    sheet = genes[[]].assign(group=["case", "control"] * 12, note="nothing of note " * 20)
    frames = {"about": sheet, "mrna": genes.T.rename_axis("gene"), "protein": panel}
    paths = [written(tmp_path / f"{name}.csv", frame) for name, frame in frames.items()]
    with visiting(browser, url, [422], screen) as page:
        drop(page, *paths)
        shows(page, "24 samples, 21 features")
        expect(page.get_by_label("about.csv", exact=True)).to_have_value("sheet")
        page.get_by_label("protein: 6 features").select_option("protein=log_intensities")
        choose_only(page, "f_statistic", "2")
        unfold(page, "Ask another question")
        page.get_by_role("checkbox", name="mrna", exact=True).uncheck()
        expect(page.locator("#plan")).to_contain_text("· protein (logged intensities) ·")
        page.get_by_role("checkbox", name="mrna", exact=True).check()
        assert run(page)["spec"]["blocks"] is None
        listed = opened_report(page).locator(".shortlist bdi").all_text_contents()
        assert set(listed) == {"mrna:g0", "protein:p0"}

        card = finished(page)
        card.get_by_role("button", name="Score new samples").click()
        drop(card, paths[1])
        expect(card.get_by_role("alert")).to_contain_text("each further file with “Add a file”.")
        drop(card, paths[2], on="Add a file")
        expect(card.get_by_role("row", name="s0 case")).to_be_visible()
        expect(card.get_by_role("row", name="s1 control")).to_be_visible()


@at_both_widths
def test_a_signature_becomes_a_test_and_is_validated(browser, url, tmp_path, screen):
    frame = cohort(n_samples=48).assign(marker=np.arange(48) % 5)
    new = frame[24:].rename({"s24": FORMULA})
    values = new.drop(columns=["class", "marker"])
    values.iloc[2] += 100
    with pd.ExcelWriter(workbook := tmp_path / "new.xlsx") as writer:
        for name in ("first run", "second run"):
            values.rename({FORMULA: "s24"}).rename(columns={FORMULA: "x"})[:3].to_excel(
                writer, sheet_name=name
            )
    sheet = written(tmp_path / "sheet.csv", new[["class", "marker"]].assign(note="none " * 99))
    with visiting(browser, url, [422], screen) as page:
        drop(page, written(tmp_path / "discovery.csv", frame[:24]))
        typed_column(page, "marker").select_option("clinical")
        unfold(page, "Make the signature a test")
        page.get_by_label("Class to find").select_option("<b>case")
        page.get_by_label("At this percentage").fill("90")
        page.get_by_label("Prevalence").fill("7")
        page.locator("#subgroups").get_by_label("marker").check()
        choose_only(page, "f_statistic", "4")
        spec = run(page)["spec"]
        asked = {"positive": "<b>case", "specificity": 0.9, "sensitivity": None, "prevalence": 0.07}
        assert spec["decision"] == asked
        expect(opened_report(page).locator("body")).to_contain_text("specificity")

        card = finished(page)
        card.get_by_role("button", name="Score new samples").click()
        drop(card, workbook)
        card.get_by_role("button", name="second run").click()
        expect(card.get_by_label("Worksheet")).to_have_value("second run")
        expect(card.get_by_role("alert")).to_contain_text(
            "'marker' too, which the new samples lack"
        )

        drop(card, sheet, written(tmp_path / "values.csv", values))
        expect(card.get_by_role("row", name="s26")).to_contain_text("far from the study’s")
        file = saved(page, card.get_by_role("button", name="Save the predictions"))
        found = pd.read_csv(file.path()).set_index("sample")
        assert found.predicted[f"'{FORMULA}"] == "<b>case"
        assert (found.probability_control > 0.5).tolist() == [False, True] * 12
        assert "feature_range" in found.reasons["s26"]

        card.get_by_role("button", name="Validate").click()
        expect(card.get_by_role("row", name="AUC of the clinical predictors")).to_be_visible()
        expect(card.get_by_role("row", name="marker: 0")).to_be_visible()
        expect(card.get_by_role("row", name="control control")).to_be_visible()
        expect(card.locator(".panel").get_by_role("row", name="Sensitivity 100%")).to_be_visible()
        file = saved(page, card.get_by_role("button", name="Save the validation"))
        assert json.loads(file.path().read_text())["performance"]["value"] == 1
        card.get_by_label("sheet.csv", exact=True).select_option("data")
        expect(card.get_by_label("values.csv", exact=True)).to_have_value("data")


@pytest.mark.thorough
def test_survival_gets_a_risk_by_the_horizon(browser, url, tmp_path):
    frame = noise(48, 10, "g")
    times = np.random.default_rng(1).exponential(np.exp(-2 * frame.g0))
    path = written(
        tmp_path / "survival.csv", frame.assign(OS_MONTHS=times, OS_STATUS=np.arange(48) % 6 > 0)
    )
    with visiting(browser, url, [422]) as page:
        drop(page, path)
        choose_only(page, "cox_score", "1")
        unfold(page, "Make the signature a test")
        expect(page.get_by_label("Class to find")).to_be_hidden()
        page.get_by_label("Horizon, in months").fill("99999")
        page.keyboard.press("Tab")
        expect(page.locator("#study-problem")).to_contain_text("“Horizon” must lie between")
        page.get_by_label("Horizon").fill("1")
        job = run(page)
        card = finished(page)
        card.get_by_role("button", name="Score new samples").click()
        drop(card, path)
        expect(card.get_by_role("columnheader", name="Risk within 1 month")).to_be_visible()
        with page.expect_request("**/predictions") as sent:
            card.get_by_label("Align").check()
        assert sent.value.response().ok
        found = pd.read_csv(saved(page, card.get_by_role("button", name="Save the pred")).path())
    assert job["spec"]["horizon"] == 1
    assert found.risk.between(0, 1).all()
    assert np.corrcoef(found.risk, frame.g0)[0, 1] > 0.8


@pytest.mark.thorough
def test_each_question_reaches_the_job_and_comes_back(browser, url, client, tmp_path):
    frame = noise(36, 10, "g").assign(diet=np.repeat(["fish", "sun"], 18))
    frame["class"] = list("abc") * 12
    frame.iloc[18:, :4] += 4

    def submitted():
        job = run(page)
        client.cancel(job["id"])
        return job["spec"]

    with visiting(browser, url) as page:
        drop(page, written(tmp_path / "factorial.csv", frame))
        choose_only(page, "f_statistic", "2")
        unfold(page, "Ask another question")
        page.get_by_label("Question").select_option("interaction:diet")
        assert submitted()["contrast"]["interaction"] == "diet"

        page.get_by_label("Question").select_option("order")
        page.get_by_label("a", exact=True).select_option("3")
        expect(page.locator("#study-problem")).to_contain_text("a place of its own")
        page.get_by_label("c", exact=True).select_option("1")
        assert submitted()["contrast"]["order"] == ["c", "b", "a"]

        page.get_by_label("Question").select_option("classes")
        page.get_by_label("b", exact=True).select_option("1")
        expect(page.locator("#plan")).to_contain_text("a + b against c · adjusted for diet")
        page.locator("#adjusted").get_by_role("checkbox", name="diet").uncheck()
        spec = submitted()
        assert (spec["contrast"]["classes"], spec["covariates"]) == ([["a", "b"], ["c"]], [])

        page.reload()
        newest = page.locator("#jobs > li").first
        newest.get_by_role("button", name="Run again with changes").click()
        expect(page.locator("#plan")).to_contain_text("It is the same as the earlier study.")
        page.locator("#adjusted").get_by_role("checkbox", name="diet").check()
        assert run(page)["spec"] == spec | {"decline": [], "covariates": ["diet"]}
        finished(page).get_by_text("Could something else explain it?").click()
        expect(newest.get_by_role("row", name="diet")).to_contain_text("Adjusted for")


def test_single_cells_are_asked_about_and_summed(browser, url, tmp_path):
    with visiting(browser, url, refusals=[422]) as page:
        drop(page, written(tmp_path / "cells.csv", single_cells()))
        page.get_by_role("button", name="cell_type", exact=True).click()
        shows(page, "12 samples, 183 features")
        expect(role_of(page, "cell_type")).to_have_value("cell_type")
        choose_only(page, "f_statistic", "2")
        run(page)
        expect(opened_report(page).locator("body")).to_contain_text("cells were summed")
