from dataclasses import replace

import numpy as np
import pytest

import stabcore
from benchmarks.lists import JOB
from stabcore.analyses.recommendation import ListComparison, length_for
from tests.making import draw

STABILITY = np.array([[0.9, 0.5, 0.4], [0.6, 0.7, 0.3], [0.2, 0.68, 0.8]])
PERFORMANCE = np.array([[0.7, 0.9, 0.88], [0.8, 0.86, 0.87], [0.6, 0.85, 0.91]])
LENGTHS = [1, 2, 3, 5, 10, 20]
BRIEF = {"resampling": {"repeats": 2}, "permutations": 1, "forecast": None}


def comparison(error, performance=PERFORMANCE, sign=1):
    eligible = np.tile([False, True, False], (3, 1))
    return ListComparison("dice", STABILITY, sign, "auc", performance, error, eligible)


def test_the_winner_is_the_most_stable_eligible_list_near_the_best():
    assert [comparison(error).winner() for error in (0, 0.03, 0.04, 0.3)] == [
        *((0, 1), (0, 1), (1, 1), (1, 1))
    ]
    assert replace(comparison(0), eligible=STABILITY == 0.3).winner() == (1, 2)


def test_without_performance_it_is_the_most_stable_by_the_measures_own_direction():
    unknown = np.full((3, 3), np.nan)
    assert [comparison(0, unknown, sign).winner() for sign in (1, -1)] == [(1, 1), (0, 1)]


def test_a_near_tie_is_as_stable_and_as_good():
    assert (comparison(0.06).near_ties(), comparison(0.02).near_ties()) == ([(2, 1)], [])


def test_the_unbeaten_lists_come_most_stable_first():
    assert comparison(0).unbeaten() == [(0, 0), (2, 2)]


@pytest.mark.parametrize(("n_markers", "length"), [(1, 1), (3, 3), (4, 5), (9, 10), (200, 20)])
def test_the_length_has_room_for_the_markers_and_for_no_passengers(n_markers, length):
    sizes = np.abs(np.random.default_rng(0).normal(size=1000)).clip(max=3)
    sizes[:n_markers] = 7
    assert length_for(sizes, LENGTHS) == length


def test_the_default_list_is_the_panels_whatever_it_is_compared_with():
    X, y = draw(n=60, d=200, signal=1.5)
    usual, alone = (stabcore.evaluate(X, y, **each | BRIEF) for each in ({}, JOB))
    advice = usual.result.recommendation
    assert (advice.rule, sorted(advice.features)) == ("panel", [f"x{j}" for j in range(5)])
    assert set(advice.core) <= set(advice.features)
    assert advice.core
    assert usual.signature() == alone.signature()
    assert usual.result.ceiling.value == pytest.approx(usual.result.performance.value, abs=0.05)


def test_a_capped_list_has_the_signature_that_its_length_has_in_any_job():
    X, y = draw(n=60, d=200, signal=1.5)
    X = np.round(50 * np.exp(X))
    free, capped = (stabcore.evaluate(X, y, "panel", max_features=k, **BRIEF) for k in (None, 2))
    assert free.signature().features[:2] == capped.result.recommendation.features
    assert free.signature(2).model_dump() == capped.signature().model_dump()
    assert [each.k for each in free.result.lengths] == [*LENGTHS, 50]
    with pytest.raises(stabcore.InputError, match="did not run k = 7"):
        free.signature(7)


@pytest.mark.parametrize("width", [1, 4, 5])
def test_a_fixed_small_panel_gets_a_signature_of_all_its_markers(width, tmp_path):
    X, y = draw(n=80, signal=1.5)
    done = stabcore.evaluate(X[:, :width], y, **BRIEF)
    assert sorted(done.signature().features) == [f"x{j}" for j in range(width)]
    assert done.result.performance.value > 0.75
    done.report(tmp_path / "report.html")
