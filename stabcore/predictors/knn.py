"""A vote of the three nearest neighbours, by Euclidean distance."""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, spans, weighted_sums
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import DOUBLES, least, load_first, store
from stabcore.outcomes import Outcome
from stabcore.predictors.base import Lists, Predictor

NEIGHBORS = 3
# Of more training samples than this, each class gives its share, so that the time is not quadratic.
MOST_VOTERS = 5000


def _predict(lists: Lists, outcome: Outcome, weights: Floats) -> Floats:
    labels, n_classes = outcome.strata, len(outcome.groups)
    if not lists.is_tall:
        grams, crosses = lists.products
        return _support(np.diagonal(grams, axis1=1, axis2=2), crosses, labels, weights, n_classes)
    n_voters = min(len(labels), MOST_VOTERS)
    voters = np.argsort(labels, kind="stable")[np.arange(n_voters) * len(labels) // n_voters]
    train, voting = lists.train[:, voters], (labels[voters], weights[voters], n_classes)
    support = np.empty((len(lists.sizes), lists.test.shape[1], n_classes))
    for at, k in enumerate(lists.sizes):
        squares, across = (train[:k] ** 2).sum(axis=0)[None], train[:k].T.copy()
        for span in spans(lists.test.shape[1], n_voters):
            crosses = weighted_sums(across, lists.test[:k, span].T)
            support[at, span] = _support(squares, crosses[None], *voting)[0]
    return support


def _support(
    squares: Floats, crosses: Floats, labels: Ints, weights: Floats, n_classes: int
) -> Floats:
    """From the training samples' squared lengths and their products with the test samples."""
    votes, nearest = np.zeros((2, *crosses.shape[:2], n_classes))
    work = np.empty(len(labels) + DOUBLES), np.empty(len(labels), np.int64), np.empty(NEIGHBORS)
    _vote(squares.copy(), crosses, labels, weights, *work, votes, nearest)
    support: Floats = np.round(votes, 8) + 1e-9 * nearest
    return support


@lean_kernel
def _vote(
    squares: Floats,
    crosses: Floats,
    labels: Ints,
    weights: Floats,
    row: Floats,
    close: Ints,
    best: Floats,
    votes: Floats,
    nearest: Floats,
) -> None:
    """Neighbours tied for the last place share it. The nearest's class settles a tied vote."""
    n = len(labels)
    places = NEIGHBORS if n > NEIGHBORS else n
    for at in range(len(crosses)):
        for i in range(crosses.shape[1]):
            for place in range(places):
                best[place] = np.inf
            n_close, last, own = 0, np.inf, (at * crosses.shape[1] + i) * n
            for first in range(0, n, DOUBLES):
                some = load_first(squares, at * n + first, n - first)
                some = 1e8 * (some - 2 * load_first(crosses, own + first, n - first))
                if least(some) > last + 1:
                    continue
                store(row, first, some)
                for j in range(first, first + DOUBLES if first + DOUBLES < n else n):
                    # Rounded, so that distances that are equal on paper tie.
                    row[j] = distance = np.rint(row[j])
                    close[n_close], n_close = j, n_close + (distance <= last)
                    for place in range(places):
                        held = best[place]
                        best[place] = distance if distance < held else held
                        distance = held if distance < held else distance
                    last = best[places - 1]
            nearer = tied = 0
            for j in close[:n_close]:
                nearer, tied = nearer + (row[j] < last), tied + (row[j] == last)
            for j in close[:n_close]:
                if row[j] <= last:
                    share = 1 if row[j] < last else (places - nearer) / tied
                    votes[at, i, labels[j]] += share * weights[j]
                    if row[j] == best[0]:
                        nearest[at, i, labels[j]] = 1.0


def _seconds(n: int, k: int, n_columns: int) -> float:
    return 1e-5 + 1e-9 * n * min(n, MOST_VOTERS)


KNN = Predictor("knn", "3 nearest neighbours", ("classes",), _predict, "knn_", _seconds)
