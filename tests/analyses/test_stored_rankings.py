"""A packed ranking against the one that it was made from."""

import numpy as np
import pytest

from stabcore.analyses import stored_rankings
from stabcore.analyses.stored_rankings import PACKED_FROM, bytes_of, ranking_arrays, ranking_in
from stabcore.kernels.ranking import Ranking, sort_scores
from tests.making import dataset, draw, study

N = 3 * PACKED_FROM
SCORES = {
    "signed": lambda rng: rng.normal(size=N),
    "negative": lambda rng: -rng.chisquare(1, N),
    "tied": lambda rng: rng.integers(-40, 40, N) / 7,
    "closer than seven digits": lambda rng: rng.choice([-1, 1], N) * (1 + 1e-6 * rng.random(N)),
    "of all sizes": lambda rng: rng.integers(-1, 2, N) * 10 ** rng.uniform(-300, 300, N),
}


def ranked(scores):
    return Ranking(*sort_scores(scores))


@pytest.mark.parametrize("kind", SCORES)
def test_order_and_ties_stay_exact_and_scores_keep_seven_digits(kind):
    ranking = ranked(SCORES[kind](np.random.default_rng(0)))
    bare, full = (ranking_in(ranking_arrays(ranking, "r", each), "r") for each in (False, True))
    for back in (bare, full):
        np.testing.assert_array_equal(back.order, ranking.order)
        np.testing.assert_array_equal(back.mid_ranks, ranking.mid_ranks)
        assert (np.diff(back.scores) <= 0).all()
    np.testing.assert_allclose(full.scores, ranking.scores, rtol=5e-8)
    # The leading selector's ranking is stored twice.
    np.testing.assert_array_equal(ranking_in(ranking_arrays(full, "r"), "r").scores, full.scores)


def test_places_stay_whole_numbers_in_the_estimated_room():
    ranking = ranked(np.random.default_rng(0).permutation(N) + 1.0)
    arrays = ranking_arrays(ranking, "r")
    np.testing.assert_array_equal(ranking_in(arrays, "r").scores, ranking.scores)
    assert sum(each.nbytes for each in arrays.values()) == pytest.approx(bytes_of(N), rel=0.01)


@pytest.mark.parametrize("measure", ["spearman", "pearson"])
def test_packing_changes_no_figure_of_a_study(measure, monkeypatch):
    job = {"selectors": [{"method": "relieff"}], "measures": ["dice", measure], "permutations": 3}
    plain = study(dataset(*draw()), **job)
    monkeypatch.setattr(stored_rankings, "PACKED_FROM", 10)
    packed = study(dataset(*draw()), **job)
    for old, new in zip(plain.result.metrics, packed.result.metrics, strict=True):
        assert dict(new) == pytest.approx(dict(old), abs=1e-6)
    old, new = (each.archive.ranking("relieff", 0) for each in (plain, packed))
    assert (new.features, new.ranks) == (old.features, old.ranks)
    assert new.scores == pytest.approx(old.scores, rel=5e-8)
    assert new.scores != old.scores
