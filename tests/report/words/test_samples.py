"""The count of samples adds up, and the table of samples says what pandas says."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.analyses.archive import Archive
from stabcore.engine.study import run_study
from stabcore.intake import read_table
from stabcore.intake.combining import combine
from stabcore.planning.spec import StudySpec
from stabcore.report.findings import FullFindings
from stabcore.report.page import render_report
from stabcore.report.words.topics import samples

BARE = {
    "selectors": [{"method": "mrmr"}],
    "resampling": {"repeats": 2},
    "top_k": [2],
    "permutations": 0,
    "classifiers": [],
}


def values(n_samples, seed=0, prefix="s"):
    ids = pd.Index([f"{prefix}{at:03}" for at in range(n_samples)], name="sample")
    numbers = np.random.default_rng(seed).normal(size=(n_samples, 40)).round(3)
    return pd.DataFrame(numbers, ids).add_prefix("g")


def read(frame, sheet=None, blocks=(), **fields):
    def file(each):
        return io.BytesIO(each.to_csv().encode())

    others = {"blocks": list(map(file, blocks)), "file_names": ["a", "b"]} if blocks else {}
    return read_table(
        file(frame), None if sheet is None else file(sheet), **others, **fields
    ).dataset


def studied(data, test=None, **job):
    return run_study(StudySpec(**BARE | job), data, test)


def tables(done):
    [section] = samples.TOPIC.sections(FullFindings(done.result, done.archive))
    return [
        pd.DataFrame([r[2] for r in each.rows], [r[0] for r in each.rows], each.header[1:])
        for each in section.tables
    ]


def flow(done, column="Number"):
    return tables(done)[0][column].astype(int).to_dict()


def test_every_sample_of_the_file_is_counted_once():
    frame = values(61).rename(index={"s060": "Total"})
    frame.iloc[:2] = np.nan
    labels = [*"aa", *[""] * 3, *["QC"] * 4, *"c" * 6, *"ab" * 20]
    sheet = pd.DataFrame({"class": [*labels, "a"]}, frame.index[[*range(55), 60]])
    # One that is ignored has no label either, and another is not in the sheet.
    data = read(frame, sheet, ignore=["s002", "s020", "s059"])
    assert flow(studied(data, contrast={"classes": [["a"], ["b"]]})) == {
        "In the files": 61,
        "Left out on request": 3,
        "Not in the sample sheet": 4,
        "Totals, means or other figures, and no samples": 1,
        "Without any measured value": 2,
        "Quality controls, or marked as failed": 4,
        "Without an outcome": 2,
        "Of a class outside the comparison": 6,
        "Analysed": 39,
    }
    assert read(frame, sheet, classes=["a", "b"]).outline.table.left_out["other_class"] == 10


def test_a_sample_of_several_blocks_counts_once_and_only_if_all_lost_it():
    first, second = values(30), values(34, seed=1).rename(index=str.upper)
    first.iloc[[0, 1]] = second.iloc[[1, 2]] = np.nan
    sheet = pd.DataFrame({"class": [*"ab" * 16]}, values(32).index).drop("s005")
    assert flow(studied(read(first, sheet, [second]), blocks=["a"])) == {
        "In the files": 34,
        "Not in the sample sheet": 3,
        "Without any measured value": 1,
        "Without any of the chosen blocks": 3,
        "Analysed": 27,
    }


def test_combined_cohorts_keep_their_counts():
    def cohort(seed, n_unlabelled):
        frame = values(20 + n_unlabelled, seed, f"c{seed}")
        return read(frame.assign(**{"class": [*"ab" * 10, *[""] * n_unlabelled]}))

    data, _ = combine({"north": cohort(1, 2), "south": cohort(2, 3)})
    assert flow(studied(data)) == {"In the files": 45, "Without an outcome": 5, "Analysed": 40}


def test_cells_that_were_left_out_are_no_samples():
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(rng.poisson(5, (8 * 40 + 3, 8))).add_prefix("g")
    donors = np.repeat(range(9), [40] * 8 + [3])
    cells["donor"], cells["class"] = [f"d{at}" for at in donors], np.where(donors % 2, "a", "b")
    cells["cell_type"] = np.resize(["B", "T", "B", "T", ""], len(cells))
    done = stabcore.evaluate(cells, "class", cell_types="cell_type", **BARE)
    assert flow(done) == {"In the files": 9, "With too few cells": 1, "Analysed": 8}


def test_a_test_set_has_its_own_count_and_table():
    frame = values(36).assign(**{"class": [*"abc" * 12]})
    fresh = values(20, 1, "t").assign(**{"class": [*"a" * 9, *"b" * 6, *"c" * 4, ""]})
    test = read(pd.concat([fresh, frame[:2].rename(index="copy of {}".format)]))
    done = studied(read(frame), test, contrast={"classes": [["a"], ["b"]]}, classifiers=None)
    assert flow(done, "Test set") == {
        "In the files": 22,
        "Without an outcome": 1,
        "Of a class outside the comparison": 4,
        "Copies of the study's samples": 2,
        "Analysed": 15,
    }
    assert list(flow(done, "Study").values()) == [36, 0, 12, 0, 24]
    assert tables(done)[2].loc["Samples"].to_dict() == {"All": "15", "a": "9", "b": "6"}


def test_a_data_set_from_before_the_count_does_not_claim_to_be_its_file():
    done = studied(read(values(21).assign(**{"class": [*"ab" * 10, ""]})))
    outline = done.archive.outline
    table = outline.table.model_copy(update={"left_out": None})
    old = outline.model_copy(update={"table": table})
    done = replace(done, archive=Archive(old, done.archive._index, done.archive._kept))
    assert flow(done) == {"In the stored data set": 20, "Analysed": 20}
    assert "No sample was left out" not in render_report(done.result, done.archive)


def clinic(n_samples=60):
    rng = np.random.default_rng(4)
    sheet = pd.DataFrame(index=values(n_samples).index)
    sheet["age"] = rng.integers(20, 80, n_samples).astype(float)
    sheet["sex"] = rng.choice(["female", "male", None], n_samples, p=[0.5, 0.4, 0.1])
    sheet["grade"] = rng.integers(1, 4, n_samples)
    sheet.iloc[:7, 0] = np.nan
    return sheet


def quartiles(numbers):
    found = (float(f"{each:.3g}") for each in numbers.quantile([0.5, 0.25, 0.75]))
    return "{:g} ({:g} to {:g})".format(*found)


def expected(rows):
    found = {"age, median (quartiles)": quartiles(rows.age)}
    for name in ("sex", "grade"):
        for level, count in rows[name].value_counts().items():
            found[f"{name}: {level}"] = f"{count} ({count / rows[name].count():.0%})"
    return found | {f"{name}, missing": str(rows[name].isna().sum()) for name in ("age", "sex")}


@pytest.mark.parametrize("kind", ["classes", "trend", "continuous", "survival"])
def test_the_table_by_outcome_agrees_with_pandas(kind):
    sheet, numbers, job = clinic(), np.random.default_rng(1).permutation(60) + 1, {}
    if kind == "continuous":
        sheet["dose"], fields = numbers, {"response": "dose"}
        groups = {"Up to the median": numbers <= 30, "Above the median": numbers > 30}
    elif kind == "survival":
        sheet["time"], sheet["event"] = numbers, np.where(numbers % 3, "dead", "alive")
        fields = {"time": "time", "event": "event"}
        groups = {"With the event": numbers % 3 > 0, "Censored": numbers % 3 == 0}
    else:
        sheet["class"], fields = np.array(["high", "low", "mid"])[numbers % 3], {}
        order = ["low", "high"] if kind == "trend" else ["high", "low", "mid"]
        job = {"contrast": {"order": order}} if kind == "trend" else {}
        groups = {name: sheet["class"].to_numpy() == name for name in order}
    groups = {"All": np.any(list(groups.values()), axis=0)} | groups
    table = tables(studied(read(values(60), sheet, **fields), **job))[1]
    assert list(table) == list(groups)
    for title, is_in in groups.items():
        rows = sheet[is_in]
        outcome = {f"{n}, median (quartiles)": rows[n] for n in ("dose", "time") if n in rows}
        own = {name: quartiles(each) for name, each in outcome.items()}
        assert table[title].to_dict() == {"Samples": str(len(rows))} | own | expected(rows)


def test_a_subject_with_many_samples_counts_once():
    people = clinic(24).assign(subject=[f"p{at}" for at in range(24)], **{"class": [*"ab" * 12]})
    sheet = people.iloc[np.repeat(range(24), [2, 2, 3, 5] * 6)].set_axis(values(72).index)
    sheet = sheet.assign(crp=np.arange(72) % 17 + 0.5)
    table = tables(studied(read(values(72), sheet)))[1]
    for title, query in {"All": "grade > 0", "a": "`class` == 'a'"}.items():
        own, rows = people.query(query), sheet.query(query)
        sizes = {"Samples": str(len(rows)), "Subjects": str(len(own))}
        per_sample = {"crp, median (quartiles)": quartiles(rows.crp)}
        assert table[title].to_dict() == sizes | expected(own) | per_sample


def test_nothing_of_a_single_patient_is_shown():
    sheet = pd.DataFrame({"class": [*"ab" * 20]}, values(40).index)
    sheet["surgery"] = pd.date_range("2019-03-01", periods=40, freq="9D")
    sheet["run_date"] = np.repeat(["2021-05-03", "2021-06-07"], 20)
    sheet["scan_date"] = 44000 + 7 * np.arange(40)
    sheet["family_id"] = [f"Smith{at // 4}" for at in range(40)]
    sheet["remark"] = ["fine"] * 37 + [
        "Mrs Jones fainted",
        "niece of the mayor",
        "niece of the mayor",
    ]
    sheet["troponin"] = [731.5, 12.25] + [None] * 38
    table = tables(studied(read(values(40), sheet, batch=["run_date"])))[1]
    assert table.loc["remark: fine", "All"] == "37 (92%)"
    assert table.loc["remark, 2 other values", "All"] == "3 (8%)"
    assert table.loc["run_date, different values", "All"] == "2"
    assert table.loc["family_id, different values", "All"] == "10"
    text = table.to_csv()
    secrets = ["2019", "2020", "2021", "44,", "Smith", "Jones", "mayor", "731", "372", "s00"]
    assert [each for each in secrets if each in text] == []


def test_of_a_wide_sheet_the_page_shows_the_used_columns_first():
    rng = np.random.default_rng(2)
    sheet = pd.DataFrame(rng.normal(size=(40, 60)).round(2), values(40).index).add_prefix("a ")
    sheet = sheet.assign(sex=[*"ffmm" * 10], **{"class": [*"ab" * 20]})
    done = studied(read(values(40), sheet))
    table = tables(done)[1]
    assert list(table.index[:3]) == ["Samples", "sex: f", "sex: m"]
    assert len(table) == 2 + samples.MOST_COLUMNS
    assert "It shows 25 of the 61 columns" in render_report(done.result, done.archive)


def test_many_classes_stand_in_rows():
    frame = values(42).assign(**{"class": [f"type {at}" for at in range(5, 12)] * 6})
    table = tables(studied(read(frame)))[1]
    rows = {f"class: type {at}": "6 (14%)" for at in range(5, 12)}
    assert list(table.to_dict()["All"].items()) == [("Samples", "42"), *rows.items()]


def test_samples_of_the_sheet_that_nobody_measured_are_counted_once():
    sheet = pd.DataFrame({"class": [*"ab" * 15]}, values(30).index)
    one = studied(read(values(24), sheet, ignore=["s000"]))
    assert flow(one) == {
        "In the files": 30,
        "Left out on request": 1,
        "In the sample sheet, but not measured": 6,
        "Analysed": 23,
    }
    assert list(samples.TOPIC.methods(FullFindings(one.result, one.archive))) == [
        "Of the 30 samples supplied, 7 were excluded (left out on request: 1; in the sample sheet, "
        "but not measured: 6)."
    ]
    counts = {"In the files": 30, "In the sample sheet, but not measured": 4, "Analysed": 26}
    assert flow(studied(read(values(20), sheet, [values(26, seed=1)[4:]]))) == counts
    cohorts = {"north": read(values(12), sheet), "south": read(values(26)[12:], sheet)}
    assert flow(studied(combine(cohorts)[0])) == counts
