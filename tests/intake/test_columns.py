"""Each column is decided once, and new samples are read by the same rules."""

import io

import numpy as np
import pandas as pd
import pytest

import stabcore
from benchmarks.verdicts.answers import answer
from benchmarks.verdicts.scenarios import classes, noise, shifted, study
from stabcore.analyses.signature.model import predict_file
from stabcore.intake import read_table
from tests.intake.test_invariance import as_file
from tests.readers.writers import read, refusal, warned

BRIEF = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None, "top_k": [3]}
CASE = classes(12, 12)
EARLY_DAYS = [f"{1 + at % 12:02}/{1 + at // 4:02}/2024" for at in range(24)]


def table(**columns):
    values = shifted(noise(np.random.default_rng(0), 24, 20), CASE, 3, 3)
    return study(values, CASE, **columns).table


def column(name, cells, **fields):
    text = table(**{name: np.resize(cells, 24)}).to_csv(index=False)
    return read(text, **fields).dataset.outline.table.columns[-1]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("dose", ["5 mg", "10mg", "2,5 mg"], "numbers", ["5", "10", "2.5"]),
        ("dose", ["5 mg", "1 g"], "levels", ["5 mg", "1 g"]),
        ("stage", ["1", "2", "3", "3a"], "levels", ["1", "2", "3", "3a"]),
        ("age", ["50", "61 years", ">89", "refused"], "numbers", ["50", "61", "89", ""]),
        ("genotype", ["AA", "Aa", "aa"], "levels", ["AA", "Aa", "aa"]),
        ("strain", ["WT", "WT", "wt", "KO"], "levels", ["WT", "WT", "WT", "KO"]),
        ("plate", ["1.0", "1", "2"], "levels", ["1", "1", "2"]),
        (
            "drawn",
            ["13/01/2024", "2024-01-13", "1 Feb 24"],
            "levels",
            ["2024-01-13"] * 2 + ["2024-02-01"],
        ),
        ("drawn", ["01/02/2024", "03/02/2024"], "levels", ["01/02/2024", "03/02/2024"]),
        ("date_of_birth", ["31/12/1960", "01/01/1961", "2 May 70"], "numbers", ["65", "64", "55"]),
    ],
)
def test_a_columns_cells_are_parsed(name, cells, kind, values):
    found = column(name, cells)
    assert (found.kind, found.values[: len(cells)]) == (kind, values)


def test_dates_that_fit_two_orders_are_a_question():
    question = refusal(table(run_date=EARLY_DAYS).to_csv(index=False))
    assert (question.pointer, question.candidates) == ("/date_order", ["day_first", "month_first"])
    assert column("run_date", EARLY_DAYS, date_order="day_first").values[1] == "2024-01-02"
    assert column("run_date", EARLY_DAYS, date_order="month_first").values[1] == "2024-02-01"


def test_another_column_of_the_sheet_can_show_the_order():
    text = table(run_date=EARLY_DAYS, seen=["01/31/2024", "02/01/2024"] * 12).to_csv(index=False)
    assert read(text).dataset.outline.table.texts("run_date")[1] == "2024-02-01"


@pytest.mark.parametrize(
    "dates",
    [[f"{at + 1}. Mär 2022" for at in range(24)], ["13/01/2024", "01/13/2024", *EARLY_DAYS[2:]]],
)
def test_dates_that_cannot_be_read_are_never_dropped_in_silence(dates):
    error = refusal(table(run_date=dates).to_csv(index=False))
    assert (error.kind, error.column) == ("unreadable-date", "run_date")


def test_the_reading_says_why_a_column_has_its_role():
    about = {"cohort": np.resize([*"ab"], 24), "centre": np.resize([*"xyz"], 24)}
    layout = read(table(**about, arm=np.resize([*"uuv"], 24)).to_csv(index=False)).layout
    assert [(each.name, each.role, each.technical) for each in layout.columns] == [
        ("class", "label", False),
        ("centre", "batch", True),
        ("cohort", "cohort", True),
        ("arm", None, False),
    ]
    assert all(each.reason for each in layout.columns)


def test_several_columns_may_be_declared_batches():
    text = table(u=np.resize([*"ab"], 24), v=CASE.astype(int)).to_csv(index=False)
    assert answer(read(text, batch="u").dataset)[0].conclusion == "signal"
    verdict, _ = answer(read(text, batch=["u", "v"]).dataset)
    assert (verdict.conclusion, "'v'" in verdict.text) == ("confounded", True)


def test_an_odd_word_among_numbers_is_named():
    text = table(age=["refused", *range(40, 63)]).to_csv(index=False)
    assert "'refused'" in warned(read(text))["missing_codes"].message


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_signature_reads_each_sample_of_its_own_file_alone_as_in_the_batch():
    rng = np.random.default_rng(1)
    weights, dates = (
        rng.normal(75, 9, 24).round(2),
        pd.date_range("2024-01-13", periods=24, freq="31D"),
    )
    typed = table(
        weight=[f"{each} kg" for each in weights],
        age=["refused", *rng.integers(30, 80, 23)],
        born=np.resize(["Leeds", "LEEDS", "York"], 24),
        drawn=dates.strftime("%d %b %Y"),
    )
    declared = ["weight", "born", "drawn"]
    model = stabcore.evaluate(
        typed.set_index("sample"), "class", covariates=declared, **BRIEF
    ).signature()
    clean = typed.assign(weight=weights, born=typed.born.str.title(), drawn=dates)
    expected = model.predict(clean.replace({"refused": None})).score.tolist()
    assert model.predict(typed).score.tolist() == expected
    assert [each.score for each in predict_file(model, as_file(typed)).items] == expected
    for at in range(3):
        assert predict_file(model, as_file(typed[at : at + 1])).items[0].score == expected[at]
        assert model.predict(typed[at : at + 1]).score.tolist() == [expected[at]]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_sample_that_lacks_a_block_scores_alone_as_in_the_batch():
    first = table().set_index("sample")
    second = first.iloc[2:, 1:].add_prefix("p") + np.random.default_rng(1).normal(size=(22, 20))
    model = stabcore.evaluate(
        {"rna": first, "protein": second}, "class", **BRIEF | {"top_k": [6]}
    ).signature()
    assert model.blocks == ["rna", "protein"]
    expected = model.predict({"rna": first, "protein": second}).score[0]
    for protein in ({}, {"protein": second[:0]}, {"protein": second.reindex(first.index[:1])}):
        assert model.predict({"rna": first[:1]} | protein).score.tolist() == [expected]
        files = [as_file(each.reset_index()) for each in (first[:1], *protein.values())]
        found = predict_file(model, files[0], blocks=files[1:])
        assert [each.score for each in found.items] == [expected]
    with pytest.raises(stabcore.InputError, match="'rna'"):
        model.predict({"protein": second})


@pytest.mark.parametrize(
    ("about", "are_features"),
    [({}, True), ({"_ward": ["x", "y"] * 6}, False), ({"_age": np.arange(12) + 40.5}, False)],
)
def test_an_underscore_marks_a_column_only_where_the_table_has_that_custom(about, are_features):
    values = np.random.default_rng(0).uniform(size=(12, 3))
    frame = pd.DataFrame(values, columns=["C1_ATP", "C2_NAD", "_Diazoxide"]).add_prefix("s", axis=0)
    frame = frame.assign(**{"_Diethylamide": 0.0, "class": [*"ab" * 6]}, **about)
    found = read_table(io.BytesIO(frame.to_csv().encode())).dataset.outline.features
    assert found == ["C1_ATP", "C2_NAD", *["_Diazoxide", "_Diethylamide"] * are_features]
