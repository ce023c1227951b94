"""Choosing files, and correcting how they were read."""

from pathlib import Path

from playwright.sync_api import expect

from tests.api.console.driving import (
    at_both_widths,
    choose_only,
    drop,
    fits_the_screen,
    role_of,
    run,
    shows,
    typed_column,
    unfold,
    visiting,
)
from tests.report.making import cohort, write_table

EXAMPLES = Path(__file__).parents[3] / "docs/examples"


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
            drop(page, path)
            expect(page.locator(outcome).first).to_be_visible()
            # A browser reports no change for a file that its input still holds.
            expect(page.get_by_label("Data files")).to_have_value("")
        expect(page.locator("#upload-problem")).to_contain_text("Name one as “Outcome: classes”.")
        page.get_by_role("button", name="tissue").click()
        shows(page, "18 samples, 20 features")

        frame.drop(columns="g19").to_csv(path)
        # The service has the file as it was, and reads that again.
        role_of(page, "strain").select_option("label")
        expect(page.get_by_label("c (6)")).to_be_checked()
        shows(page, "18 samples, 20 features")
        (sets := tmp_path / "sets.gmt").write_text("some\t\tg4\tg5\tg6\tg7\tg8\n")
        drop(page, sets, on="Add a file")
        expect(page.locator("#upload-problem")).to_contain_text("has changed since you chose it")
        drop(page, path)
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
        expect(page.locator("#jobs > li").first).to_contain_text(path.name)
        assert fits_the_screen(page)
    # What was read of the file before it was edited stays, and no other draft does.
    studied, unedited = [each for each in client.datasets() if each.name == path.name]
    assert unedited.n_features == 20
    assert (studied.classes, studied.n_features) == ({"a": 6, "b": 6}, 18)
    assert next(client.jobs()).dataset_id == studied.id


@at_both_widths
def test_nothing_carries_over_to_the_next_file(browser, url, client, tmp_path, screen):
    sheet, path = tmp_path / "samples.csv", tmp_path / "values.csv"
    cohort().drop(columns="class").to_csv(path)
    with visiting(browser, url, screen=screen) as page:
        drop(page, EXAMPLES / "samples.csv", EXAMPLES / "counts.csv")
        shows(page, "40 samples, 300 features")
        expect(role_of(page, "batch")).to_have_value("batch")
        expect(page.locator("#steps")).to_contain_text("TMM")
        unfold(page, "Selectors and other settings")
        page.get_by_label("Design").select_option("stability_study")
        job = run(page)
        client.cancel(job["id"])
        # The preset alone would leave the counts raw and the batch in.
        assert job["spec"]["preprocessing"]["normalization"] == "tmm"
        assert (job["spec"]["covariates"], len(job["spec"]["selectors"])) == (["batch"], 15)
        page.get_by_label("Preprocessing").select_option("binarize")
        page.get_by_label("Kind of measurement").select_option("intensities")
        expect(page.locator("#steps")).to_contain_text("median ratio")

        drop(page, write_table(tmp_path / "logged.csv"))
        shows(page, "24 samples, 20 features")
        expect(page.locator(".files label")).to_have_text(["logged.csv"])
        expect(page.get_by_label("Preprocessing")).to_have_value("")
        expect(page.locator("#steps")).to_have_text(
            "Values will be clipped where far beyond all others."
        )

        for n_samples in (24, 20):
            cohort()["class"][:n_samples].to_csv(sheet)
            if n_samples == 24:
                drop(page, path, sheet)
            else:
                drop(page, sheet, on="Add a file")
            shows(page, f"{n_samples} samples, 20 features")


@at_both_widths
def test_choices_stay_until_they_are_taken_back(browser, url, client, tmp_path, screen):
    frame = cohort(n_samples=18).assign(**{"class": list("abc") * 6}, room=list("xxxyyy") * 3)
    frame.assign(tube=[f"t{at}" for at in range(18)]).to_csv(path := tmp_path / "three.csv")
    with visiting(browser, url, [422, 503], screen) as page:
        page.route("**/v1/datasets", lambda route: route.fulfill(status=503), times=1)
        drop(page, path)
        page.get_by_role("button", name="Try again").click()
        page.get_by_label("c (6)").uncheck()
        role_of(page, "room").select_option("batch")
        unfold(page, "Leave out samples")
        page.get_by_label("Column of sample ids").fill("tube")
        page.keyboard.press("Tab")
        expect(page.get_by_role("rowheader", name="t0")).to_be_visible()
        shows(page, "12 samples, 20 features")
        expect(page.get_by_label("c (6)")).not_to_be_checked()

        typed_column(page, "wieght").select_option("covariates")
        expect(page.locator("#upload-problem")).to_contain_text("wieght")
        page.get_by_role("button", name="Undo wieght").click()
        job = run(page)
    client.cancel(job["id"])
    assert job["spec"]["covariates"] == ["room"]
    assert next(each for each in client.datasets() if each.id == job["dataset_id"]).classes == {
        "a": 6,
        "b": 6,
    }


def test_a_reading_is_chosen_by_its_counts(browser, url, tmp_path):
    frame = cohort()
    titles = [f"liver {name} rep{at}" for at, name in enumerate(frame.pop("class"))]
    frame.assign(title=titles).to_csv(path := tmp_path / "titles.csv")
    with visiting(browser, url, [422]) as page:
        drop(page, path)
        page.get_by_role("button", name="Part of title").first.click()
        shows(page, "24 samples, 20 features")

        frame.assign(time=range(1, 25), status=[1, 2, 2] * 8).to_csv(path := tmp_path / "r.csv")
        drop(page, path)
        page.get_by_role("button", name="'2' is the event").click()
        expect(page.locator("#preview")).to_contain_text("16 had the event, 8 did not")
