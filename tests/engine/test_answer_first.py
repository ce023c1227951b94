"""The answer comes before the comparison where it can, and the result agrees with it."""

import numpy as np
import pytest

import stabcore
from benchmarks.verdicts.more_scenarios import SCENARIOS
from stabcore.analyses.signature import analysis
from stabcore.analyses.stability import leading
from stabcore.engine.study import run_study
from stabcore.intake.frames import take_data
from stabcore.planning.spec import StudySpec
from tests.making import dataset, draw

BRIEF = {"resampling": {"repeats": 2}, "permutations": 2, "top_k": [2, 5], "forecast": None}
MARKED = dataset(*draw(n=40, signal=2.5))


def studied(data, *methods, **job):
    """The study, and each answer with the share of the work that was done before it."""
    shares, answers = [0], []
    spec = StudySpec(**BRIEF | job, selectors=[{"method": each} for each in methods])
    done = run_study(
        spec,
        data,
        progress=shares.append,
        on_answer=lambda first: answers.append((first, shares[-1])),
    )
    ((first, share),) = answers
    assert first.verdict == done.result.verdict
    assert first.answer.features == done.result.recommendation.features
    assert first.answer.performance == done.result.performance
    assert first.signature_of(5) == done.archive.signature_of(5)
    return done, first, share


def with_cohorts():
    table = SCENARIOS["three_platforms"](np.random.default_rng(0)).table.set_index("sample")
    return take_data(table, {"label": "class", "cohort": "study"}, None).dataset


@pytest.mark.parametrize(
    ("make", "methods", "basis"),
    [
        (lambda: MARKED, ("svm_rfe", "panel", "relieff"), "resampling"),
        (lambda: MARKED, ("svm_rfe",), "resampling"),
        (with_cohorts, ("svm", "panel"), "cohorts"),
    ],
)
def test_an_early_answer_is_the_one_that_the_comparison_would_give(
    make, methods, basis, monkeypatch
):
    early, first, share = studied(make(), *methods)
    assert (first.is_early, first.answer.performance.basis) == (True, basis)
    assert share < 0.7

    monkeypatch.setattr(leading, "leader", lambda plan: None)
    monkeypatch.setattr(analysis, "answer_early", lambda work: None)
    late, first, _ = studied(make(), *methods)
    assert not first.is_early
    assert late.result == early.result
    assert late.archive.signature == early.archive.signature


def test_rival_selectors_are_compared_first_unless_there_is_nothing_to_find():
    _, first, share = studied(MARKED, "svm", "f_statistic")
    assert (first.is_early, share) == (False, 1)
    assert first.answer.features

    _, first, _ = studied(dataset(*draw(n=40, signal=0)), "svm", "f_statistic")
    assert (first.is_early, first.verdict.conclusion) == (True, "no_signal")
    assert (first.answer.features, first.signature_of()) == ([], None)


def test_a_pair_waits_for_the_selector_that_holds_it():
    values = np.random.default_rng(0).normal(size=(120, 8))
    data = dataset(values, values[:, 0] * values[:, 1] > 0)
    _, first, _ = studied(data, "panel", "relieff")
    assert (first.is_early, sorted(first.answer.features)) == (False, ["f0", "f1"])


def test_evaluate_hands_over_a_signature_that_scores_as_the_final_one():
    (values, labels), told = draw(n=40, signal=2.5), []
    done = stabcore.evaluate(values, labels, ["panel", "svm"], on_answer=told.append, **BRIEF)
    (early,) = told
    assert early.features == done.result.recommendation.features
    assert early.signature.predict(values).equals(done.signature().predict(values))
