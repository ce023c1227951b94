import numpy as np

from stabcore.analyses.recommendation import Comparison

STABILITY = np.array([[0.9, 0.5, 0.4], [0.6, 0.7, 0.3], [0.2, 0.68, 0.8]])
PERFORMANCE = np.array([[0.7, 0.9, 0.88], [0.8, 0.86, 0.87], [0.6, 0.85, 0.91]])


def comparison(error, performance=PERFORMANCE, sign=1):
    return Comparison("dice", STABILITY, sign, "auc", performance, error)


def test_the_winner_is_the_shortest_list_near_the_best_and_then_the_most_stable():
    assert [comparison(error).winner() for error in (0, 0.02, 0.06, 0.12, 0.3)] == [
        *((2, 2), (0, 1), (1, 1), (1, 0), (0, 0))
    ]


def test_without_performance_it_is_the_most_stable_by_the_measures_own_direction():
    unknown = np.full((3, 3), np.nan)
    assert [comparison(0, unknown, sign).winner() for sign in (1, -1)] == [(0, 0), (2, 0)]


def test_a_near_tie_is_as_stable_and_as_good():
    assert (comparison(0.06).near_ties(), comparison(0.02).near_ties()) == ([(2, 1)], [])


def test_the_unbeaten_lists_come_most_stable_first():
    assert comparison(0).unbeaten() == [(0, 0), (2, 2)]
