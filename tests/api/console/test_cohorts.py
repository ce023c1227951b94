"""Cohorts that come as files of their own."""

from playwright.sync_api import expect

from tests.api.console.driving import drop, role_of, run, shows, visiting
from tests.report.making import cohort


def written(frame, values, sheet):
    values.parent.mkdir(exist_ok=True)
    frame.drop(columns=["class", "room"]).to_csv(values)
    frame[["class", "room"]].to_csv(sheet)
    return values, sheet


def of_size(n_samples):
    return cohort(n_samples, seed=n_samples).assign(room=list("xxyy") * (n_samples // 4))


def test_a_second_cohort_leaves_the_first_whatever_its_files_are_called(
    browser, url, client, tmp_path
):
    before = {each.id for each in client.datasets()}
    with visiting(browser, url) as page:
        for size, name in ((16, "oslo.csv"), (20, "rome.csv"), (24, "rome.csv")):
            folder = tmp_path / str(size)
            drop(page, *written(of_size(size), folder / name, folder / "samples.csv"))
            shows(page, f"{size} samples")
        expect(page.locator("#datasets li").first).to_contain_text("24 samples")
    assert [each.n_samples for each in client.datasets() if each.id not in before] == [24, 20, 16]


def test_cohorts_that_are_dropped_together_become_one_study(browser, url, client, tmp_path):
    # Both number their samples alike, and their classes run the other way round.
    north, south = of_size(16), of_size(20)[::-1].set_axis(of_size(20).index)
    north, south = (
        written(frame, tmp_path / f"{name}_values.csv", tmp_path / f"sheet-{name}.csv")
        for name, frame in (("north", north), ("south", south))
    )
    with visiting(browser, url, [422]) as page:
        drop(page, north[0], south[1], south[0], north[1])
        page.get_by_role("button", name="The tables are separate cohorts").click()
        shows(page, "36 samples, 20 features")
        chosen = page.get_by_label("sheet-south.csv", exact=True).locator(":checked")
        expect(chosen).to_have_text("Sample sheet of south_values.csv")
        role_of(page, "room").select_option("batch")
        job = run(page)
        client.cancel(job["id"])
    assert sorted(job["spec"]["covariates"]) == ["cohort", "room"]
    sizes = [each.n_samples for each in client.datasets() if "_values.csv" in (each.name or "")]
    assert sizes == [36, 20, 16]


def test_sheets_of_one_name_are_paired_by_their_ids(browser, url, tmp_path):
    north, south = (
        written(
            frame.rename(index=name.__add__),
            tmp_path / name / "x.csv",
            tmp_path / name / "samples.csv",
        )
        for name, frame in (("north", of_size(16)), ("south", of_size(24)))
    )
    with visiting(browser, url) as page:
        for _ in range(2):
            drop(page, north[0], south[1], south[0], north[1])
            shows(page, "40 samples, 20 features")
            chosen = page.get_by_label("samples.csv (1)", exact=True).locator(":checked")
            expect(chosen).to_have_text("Sample sheet of x.csv (2)")
