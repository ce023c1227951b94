"""A vote of the three nearest neighbours, by Euclidean distance.

A voter's distance is taken less the test sample's own squared length: |x|² − 2 x·t. One pass in
single precision gives that for all list lengths, and keeps only the least of each block of voters.
The three least of those bound the third neighbour's, so only a few blocks are computed exactly.
"""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, Singles, aligned
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.lanes import DOUBLES, SINGLES, if_less, load, store, zeros
from stabcore.outcomes import Outcome
from stabcore.predictors.base import AllFeatures, Lists, Predictor

# Of more training samples than this, each class gives its share, so that the time is not quadratic.
MOST_VOTERS = 5000
SORTED_BY = 5
# Distances are rounded to this, so that those that are equal on paper tie.
UNIT = 1e-8
EPSILON = 2.0**-23
# Products of such values still fit single precision. For a larger one, all blocks are computed.
LARGEST = 1e15


def _predict(lists: Lists, outcome: Outcome, weights: Floats) -> Floats:
    labels, n_classes = outcome.strata, len(outcome.groups)
    if isinstance(lists, AllFeatures):
        tallies = np.zeros((1, len(lists.cross), 2, n_classes))
        distances = np.ascontiguousarray(np.diagonal(lists.gram) - 2 * lists.cross)
        _vote_by_all(distances, np.arange(len(labels)), labels, weights, tallies[0])
    else:
        train = lists.train
        if len(labels) > MOST_VOTERS:
            spread = np.arange(MOST_VOTERS) * len(labels) // MOST_VOTERS
            voters = np.argsort(labels, kind="stable")[spread]
            train, labels, weights = train[:, voters], labels[voters], weights[voters]
        tallies = np.zeros((len(lists.sizes), lists.test.shape[1], 2, n_classes))
        # Equal samples, of which a short list of counts has many, come together and share a vote.
        order = np.lexsort([np.zeros(lists.test.shape[1]), *lists.test[:SORTED_BY][::-1]])
        sizes = np.minimum(lists.sizes, len(train))
        _search(train, lists.test[:, order], sizes, labels, weights, tallies)
        tallies[:, order] = tallies.copy()
    # The nearest's class settles a tied vote.
    support: Floats = np.round(tallies[:, :, 0], 8) + 1e-9 * tallies[:, :, 1]
    return support


def _search(
    train: Floats, test: Floats, sizes: Ints, labels: Ints, weights: Floats, tallies: Floats
) -> None:
    within = (np.arange(len(train)) < sizes[:, None]).astype(np.float64)
    clipped = test.clip(-LARGEST, LARGEST)
    squares, own = within @ train**2, within @ clipped**2
    longest = squares.max(axis=1, keepdims=True)
    errors = (sizes[:, None] + 4) * EPSILON * (longest + 2 * np.sqrt(longest * own))
    errors[own >= LARGEST**2] = np.inf
    voters, lengths = _in_blocks(train, 0), _in_blocks(squares, np.inf)
    voters *= -2
    tests = _in_blocks(clipped, 0)
    rough = voters.astype(np.float32), lengths.astype(np.float32), tests.astype(np.float32)
    least = aligned((len(sizes), len(voters) + 1, SINGLES), np.float32)
    work = least, np.empty(len(labels) + SINGLES), np.empty((2, len(labels) + SINGLES), np.int64)
    exact = voters, lengths, np.ascontiguousarray(test.T)
    _vote_by_blocks(*rough, *exact, sizes, 2 * (errors + UNIT), labels, weights, *work, tallies)


def _in_blocks(rows: Floats, filling: float) -> Floats:
    """From rows × samples to blocks × rows × the samples of a block."""
    n_blocks = -(-rows.shape[1] // SINGLES)
    padded = np.full((len(rows), n_blocks * SINGLES), filling, dtype=np.float64)
    padded[:, : rows.shape[1]] = rows
    return padded.reshape(len(rows), n_blocks, SINGLES).transpose(1, 0, 2).copy()


@lean_kernel
def _vote_by_all(
    distances: Floats, voters: Ints, labels: Ints, weights: Floats, tallies: Floats
) -> None:
    for i in range(len(distances)):
        _vote(distances[i], voters, len(voters), labels, weights, tallies[i])


@lean_kernel
def _vote_by_blocks(
    rough_voters: Singles,
    rough_lengths: Singles,
    rough_tests: Singles,
    voters: Floats,
    lengths: Floats,
    tests: Floats,
    sizes: Ints,
    slacks: Floats,
    labels: Ints,
    weights: Floats,
    least: Singles,
    distances: Floats,
    lists: Ints,
    tallies: Floats,
) -> None:
    n_blocks, blocks, close = len(voters), lists[0], lists[1]
    for tile in range(len(rough_tests)):
        _least_of_blocks(rough_voters, rough_lengths, rough_tests[tile], sizes, least)
        for at in range(len(sizes)):
            for i in range(tile * SINGLES, min(len(tests), (tile + 1) * SINGLES)):
                if i and _has_copied(tests[i - 1], tests[i], sizes[at], tallies[at, i - 1 :]):
                    continue
                own, test = least[at, :, i - tile * SINGLES], tests[i]
                bound, n_near, count = own[n_blocks] + slacks[at, i], 0, n_blocks - n_blocks
                for block in range(n_blocks):
                    blocks[np.uint64(n_near)], n_near = block, n_near + (own[block] <= bound)
                for block in blocks[:n_near]:
                    values, squares = voters[block], lengths[block, at]
                    low, high = load(squares, 0), load(squares, DOUBLES)
                    for j in range(sizes[at]):
                        low += test[j] * load(values, j * SINGLES)
                        high += test[j] * load(values, j * SINGLES + DOUBLES)
                    store(distances, count, low)
                    store(distances, count + DOUBLES, high)
                    found, first = distances[count:], block * SINGLES
                    for place in range(min(SINGLES, len(labels) - first)):
                        distance, slot = found[place], np.uint64(count)
                        distances[slot], close[slot] = distance, first + place
                        count += distance <= bound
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
def _least_of_blocks(
    voters: Singles, lengths: Singles, tests: Singles, sizes: Ints, least: Singles
) -> None:
    """Lists × blocks × test samples. After the last block stands the third least of them."""
    n_blocks, far = len(voters), zeros(least) + np.inf
    for block in range(n_blocks):
        for at in range(len(sizes)):
            store(least, (at * (n_blocks + 1) + block) * SINGLES, far)
        for first in range(0, SINGLES, 4):
            four, squares, start = voters[block, :, first:], lengths[block, :, first:], 0
            a = b = c = d = zeros(least)
            for at in range(len(sizes)):
                for j in range(np.uint64(start), np.uint64(sizes[at])):
                    values = load(tests, np.int64(j) * SINGLES)
                    a, b = a + four[j, 0] * values, b + four[j, 1] * values
                    c, d = c + four[j, 2] * values, d + four[j, 3] * values
                start, cell = sizes[at], (at * (n_blocks + 1) + block) * SINGLES
                held, one, two = load(least, cell), a + squares[at, 0], b + squares[at, 1]
                one = if_less(one, two, one, two)
                held, one, two = (
                    if_less(one, held, one, held),
                    c + squares[at, 2],
                    d + squares[at, 3],
                )
                one = if_less(one, two, one, two)
                store(least, cell, if_less(one, held, one, held))
    for at in range(len(sizes)):
        nearest = second = third = far
        for block in range(n_blocks):
            new = load(least, (at * (n_blocks + 1) + block) * SINGLES)
            nearest, new = if_less(new, nearest, new, nearest), if_less(nearest, new, new, nearest)
            second, new = if_less(new, second, new, second), if_less(second, new, new, second)
            third = if_less(new, third, new, third)
        store(least, (at * (n_blocks + 1) + n_blocks) * SINGLES, third)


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
    return 2e-5 + n * (1e-7 + 1e-11 * (k + 10) * min(n, MOST_VOTERS))


KNN = Predictor("knn", "3 nearest neighbours", ("classes",), _predict, "knn_", _seconds)
