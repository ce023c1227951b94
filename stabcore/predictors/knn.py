"""A vote of the three nearest neighbours, by Euclidean distance.

A voter's distance is taken less the test sample's own squared length: |x|² − 2 x·t. Among many
voters, it is computed only in the few blocks that a coarse search leaves.
"""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, aligned
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.lanes import DOUBLES, SINGLES, load, store
from stabcore.outcomes import Outcome
from stabcore.predictors.base import DotProducts, Lists, Predictor
from stabcore.solvers.coarse_search import OnGrid, in_blocks, least_of_blocks, near_blocks, on_grid

# Of more training samples than this, each class gives its share, so that the time is not quadratic.
MOST_VOTERS = 5000
FEWEST_SEARCHED = 150
# Sorting by this sum of their first values brings equal samples together.
SORT_WEIGHTS = 2.0 ** -np.arange(0, 50, 10)
# Distances are rounded to this, so that those that are equal on paper tie.
UNIT = 1e-8


def _predict(lists: Lists, outcome: Outcome, weights: Floats) -> Floats:
    labels, n_classes = outcome.strata, len(outcome.groups)
    if isinstance(lists, DotProducts) or len(labels) < FEWEST_SEARCHED:
        tallies = np.array([_votes(each, labels, weights, n_classes) for each in lists.distances()])
    else:
        train, test = lists.train, lists.test
        if len(labels) > MOST_VOTERS:
            spread = np.arange(MOST_VOTERS) * len(labels) // MOST_VOTERS
            voters = np.argsort(labels, kind="stable")[spread]
            train, labels, weights = train.take(voters, axis=1), labels[voters], weights[voters]
        tallies = np.zeros((len(lists.sizes), test.shape[1], 2, n_classes))
        # Equal samples, of which a short list of counts has many, share a vote.
        order = np.argsort(SORT_WEIGHTS[: len(test)] @ test[: len(SORT_WEIGHTS)])
        _search(train, test.T[order], np.minimum(lists.sizes, len(train)), labels, weights, tallies)
        tallies = tallies.take(np.argsort(order), axis=1)
    # The nearest's class settles a tied vote.
    support: Floats = np.round(tallies[:, :, 0], 8) + 1e-9 * tallies[:, :, 1]
    return support


def _votes(distances: Floats, labels: Ints, weights: Floats, n_classes: int) -> Floats:
    tallies = np.zeros((len(distances), 2, n_classes))
    _vote_by_all(distances.copy(), np.arange(len(labels)), labels, weights, tallies)
    return tallies


def _search(
    train: Floats, tests: Floats, sizes: Ints, labels: Ints, weights: Floats, tallies: Floats
) -> None:
    """`train` is features × samples, and `tests` samples × features."""
    within = (np.arange(len(train)) < sizes[:, None]).astype(np.float64)
    voters, lengths = in_blocks(train, 0), in_blocks(within @ train**2, np.inf)
    grid, n = on_grid(train, tests, sizes), len(labels) + SINGLES
    least = aligned((len(sizes), len(voters) + 1, SINGLES), np.int32)
    near, limits = np.empty((SINGLES, len(voters) + 1), np.int64), np.empty(SINGLES)
    work = least, near, limits, np.empty(n), np.empty(n, np.int64)
    arguments = (grid, voters, lengths, np.ascontiguousarray(tests), sizes, labels, weights, *work)
    _vote_by_blocks(*arguments, tallies)


@lean_kernel
def _vote_by_all(
    distances: Floats, voters: Ints, labels: Ints, weights: Floats, tallies: Floats
) -> None:
    for i in range(len(distances)):
        _vote(distances[i], voters, len(voters), labels, weights, tallies[i])


@lean_kernel
def _vote_by_blocks(
    grid: OnGrid,
    voters: Floats,
    lengths: Floats,
    tests: Floats,
    sizes: Ints,
    labels: Ints,
    weights: Floats,
    least: Ints,
    near: Ints,
    limits: Floats,
    distances: Floats,
    close: Ints,
    tallies: Floats,
) -> None:
    for tile in range(len(grid.tests)):
        least_of_blocks(grid, tile, least)
        for at in range(len(sizes)):
            near_blocks(grid, tile, at, sizes[at], 2 * UNIT, least[at], near, limits)
            for i in range(tile * SINGLES, min(len(tests), (tile + 1) * SINGLES)):
                if i and _has_copied(tests[i - 1], tests[i], sizes[at], tallies[at, i - 1 :]):
                    continue
                blocks, test, own = near[i % SINGLES], tests[i], 0.0
                for j in range(sizes[at]):
                    own += test[j] * test[j]
                bound, count = limits[i % SINGLES] - own * (1 - 1e-12), i - i
                for block in blocks[1 : 1 + blocks[0]]:
                    values, squares = voters[block], lengths[block, at]
                    low, high = load(squares, 0), load(squares, DOUBLES)
                    for j in range(sizes[at]):
                        low += -2 * test[j] * load(values, j * SINGLES)
                        high += -2 * test[j] * load(values, j * SINGLES + DOUBLES)
                    store(distances, count, low)
                    store(distances, count + DOUBLES, high)
                    found, first = distances[count:], block * SINGLES
                    for place in range(min(SINGLES, len(labels) - first)):
                        distance, slot = found[place], np.uint64(count)
                        distances[slot], close[slot] = distance, first + place
                        count += not distance > bound
                _vote(distances, close, count, labels, weights, tallies[at, i])


@inner_kernel
def _has_copied(before: Floats, test: Floats, k: int, tallies: Floats) -> bool:
    """Give the second sample the first one's tally, if their first k values are equal."""
    for j in range(k):
        if before[j] != test[j]:
            return False
    for label in range(tallies.shape[2]):
        tallies[1, 0, label], tallies[1, 1, label] = tallies[0, 0, label], tallies[0, 1, label]
    return True


@inner_kernel
def _vote(
    distances: Floats, voters: Ints, count: int, labels: Ints, weights: Floats, tally: Floats
) -> None:
    """Each class's votes, and 1 for that of the nearest. Those tied for the last place share it."""
    nearest = second = last = np.inf
    for at in range(count):
        distances[at] = new = np.rint(distances[at] * (1 / UNIT))
        if new < last:
            nearest, new = (new, nearest) if new < nearest else (nearest, new)
            second, last = (new, second) if new < second else (second, new)
    nearer = tied = 0
    for at in range(count):
        nearer, tied = nearer + (distances[at] < last), tied + (distances[at] == last)
    for at in range(count):
        if distances[at] <= last:
            share, label = 1 if distances[at] < last else (3 - nearer) / tied, labels[voters[at]]
            tally[0, label] += share * weights[voters[at]]
            if distances[at] == nearest:
                tally[1, label] = 1.0


def _seconds(n: int, k: int, n_columns: int) -> float:
    return 2e-5 + n * (1e-7 + 6e-12 * (k + 10) * min(n, MOST_VOTERS))


KNN = Predictor("knn", "3 nearest neighbours", ("classes",), _predict, "knn_", _seconds)
