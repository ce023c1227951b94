"""Visits are put in the order of time, and where their names do not show it, the upload asks."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.verdicts.answers import answer
from benchmarks.verdicts.hard_scenarios import SCENARIOS
from tests.readers.writers import read, refusal

BRIEF = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None, "top_k": [5]}


def followed(visits):
    """Ten features rise from visit to visit in the cases."""
    rng, rows = np.random.default_rng(0), []
    for person in range(16):
        for at in rng.permutation(len(visits)):
            values = rng.normal(0, 0.3, 30) + at * (person % 2) * (np.arange(30) < 10)
            about = [f"s{len(rows)}", f"P{person}", ["control", "case"][person % 2], visits[at]]
            rows.append([*about, *values.round(3)])
    names = ["sample", "patient", "class", "visit", *(f"f{at}" for at in range(30))]
    return pd.DataFrame(rows, columns=names).to_csv(index=False)


@pytest.mark.parametrize(
    "visits",
    [
        ["screening", "baseline", "day 7", "week2", "Month 1", "week 12", "end of study"],
        ["-7", "0", "2", "10"],
        ["T0", "T2", "T10"],
        ["V1", "V2", "V10"],
        ["pre", "post"],
        ["pre", "post", "follow-up"],
        ["Pre-treatment", "On-treatment", "Post-treatment"],
        ["pre", "post 1h", "post 24h"],
        ["early", "mid", "late"],
        ["baseline", "treated"],
        ["C1D1", "C1D8", "C1D15", "C2D1", "EOT"],
        ["Cycle 1 Day 8", "Cycle 1 Day 15", "Cycle 2 Day 1"],
        ["week-1", "week-2", "week-10"],
        ["d-7", "d0", "d7"],
        ["Day -14", "Day -7", "Day 0"],
        ["Day -14", "Day -7", "baseline", "Day 7"],
        ["0h", "6h", "2d"],
        ["30m", "2h", "24h"],
        ["0", "30 min", "2 hours"],
        ["2w", "3m", "1y"],
        ["2024-02-01", "2024-11-30"],
        ["4 weeks before surgery", "1 week before surgery", "2 weeks after surgery"],
        ["4 weeks before surgery", "1 week before surgery"],
        ["2 weeks pre-op", "1 day pre-op", "1 week post-op", "3 months post-op"],
        ["I", "II", "III", "IV", "V"],
        ["Visit 1 (day 0)", "Visit 2 (week 6)", "Visit 3 (month 3)"],
        ["first", "second", "third", "fourth"],
        ["day 10", "week 2", "1 year", "1 year 6 months"],
    ],
)
def test_visits_are_put_in_the_order_of_time(visits):
    assert read(followed(visits)).layout.visits == visits


@pytest.mark.parametrize(
    "visits",
    [
        ["spring", "autumn"],
        ["induction", "consolidation", "maintenance"],
        ["pre", "post", "3 months"],
        ["2h", "30m", "7d"],
        ["01/03/2024", "02/02/2024"],
        ["V1", "T2"],
        ["Pre-op day 7", "Pre-op day 1", "Post-op day 3"],
        ["7 days ago", "3 days ago"],
        ["7 Tage vor OP", "3 Tage vor OP"],
        ["2 days after surgery", "1 day after discharge"],
        ["3 days after surgery", "5 days after biopsy"],
        ["day 14", "follow-up day 7"],
    ],
)
def test_an_order_in_doubt_is_a_question_that_one_field_answers(visits):
    question = refusal(followed(visits))
    assert (question.pointer, sorted(question.candidates)) == ("/visit_order", sorted(visits))
    assert set(refusal(followed(visits), visit_order=visits[:1]).candidates) == set(visits[1:])
    for order, higher_in in ((visits, "case"), (visits[::-1], "control")):
        data = read(followed(visits), visit_order=[each.upper() for each in order]).dataset
        tests = answer(data, pattern="change")[1]
        assert {each.higher_in for each in tests[:10]} == {higher_in}


def test_a_visit_may_have_several_spellings():
    text = followed(["Baseline", "Month 1", "Month 6"])
    mixed = text.replace("Month 6", "6 months", 3).replace("Month 6", "month06", 2)
    found = read(mixed.replace("Month 1", "M1", 4))
    assert found.dataset.outline == read(text).dataset.outline
    assert "holds the visits" in found.dataset.outline.table.named("visit").reason


def test_new_samples_may_word_a_visit_differently():
    table = pd.read_csv(io.StringIO(followed(["Baseline", "Month 1", "Month 6"])), index_col=0)
    model = stabcore.evaluate(table, "class", pattern="change", **BRIEF).signature()
    for spelling in ("6 months", "Month6", "0.5 years"):
        assert model.predict(table.replace({"Month 6": spelling})).equals(model.predict(table))


def test_a_subject_has_one_score_though_some_missed_a_visit():
    table = pd.read_csv(io.StringIO(followed(["Baseline", "Month 1", "Month 6"])), index_col=0)
    table = table.drop(table.index[[0, 7, 13, 20]])
    table[[f"f{at}" for at in range(30)]] += 3 * (table[["visit"]] == "Month 1").to_numpy()
    model = stabcore.evaluate(table, "class", pattern="change", **BRIEF).signature()
    assert "visit" in {term.column for term in model.terms}
    scores = model.predict(table).score.groupby(table.patient.to_numpy())
    assert (scores.max() - scores.min()).max() < 1e-9


def test_no_order_is_asked_for_where_no_change_is_studied():
    text = followed(["spring", "autumn"]).replace("case,spring", "control,spring")
    assert read(text).layout.visit.name == "visit"


def test_new_samples_may_spell_a_visit_in_another_case():
    study, new = (SCENARIOS["group_by_time"](np.random.default_rng(s)).table for s in (0, 1))
    model = stabcore.evaluate(study.set_index("sample"), "class", **BRIEF).signature()
    expected = model.predict(new).score
    assert roc_auc_score(new["class"] == "control", expected) > 0.95
    assert model.predict(new.assign(visit=new.visit.str.title())).score.equals(expected)
    with pytest.warns(UserWarning, match="outside|no visit") as caught:
        model.predict(new.replace({"baseline": "spring"}))
    assert any("no visit 'spring'" in str(each.message) for each in caught)
