"""Absolute differences between samples: summed over features, or over weighted pairs.

0/1 data takes packed bits, on which a difference is an exclusive or of 64 features at once.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stabcore.kernels.arrays import Floats, Ints, Words, aligned
from stabcore.kernels.compiling import inlined_kernel, inner_kernel, lean_kernel
from stabcore.kernels.lanes import DOUBLES, load, store, total, zeros
from stabcore.sampling.training import TrainingSet

# Features whose values stay in the nearest cache, and features whose distances are summed at once.
_TILE, _WIDTH = 4 * DOUBLES, 256
# Samples whose rows of a tile do so too.
_BAND = 64


def distances(training: TrainingSet, probes: Ints) -> Floats:
    """Manhattan distances, probes × samples. The probes are in rising order."""
    n = training.n_samples
    found = np.zeros((len(probes), n))
    if training.binary:
        words = _packed(training)
        _count_differences(words[probes], words.T.copy(), np.empty(n, np.uint64), found)
        return found
    # The probes stand last, so that a pair of probes is measured once, below the diagonal.
    places = np.argsort(np.isin(np.arange(n), probes), kind="stable").argsort()
    samples = aligned((n, _WIDTH))
    for _, chunk in training.chunks(_WIDTH):
        samples[places, : len(chunk)], samples[:, len(chunk) :] = chunk.T, 0
        _add_distances(samples, len(chunk), found)
    among = np.tril(found[:, -len(probes) :], -1)
    found[:, -len(probes) :] = among + among.T
    found = found.take(places, axis=1)
    # Rounded, so that distances that are equal on paper tie.
    return np.round(found, 8, out=found)


def add_differences(
    training: TrainingSet, first: Ints, second: Ints, weights: Floats, totals: Floats
) -> None:
    """totals[b, j] += Σ over pairs p of weights[p, b] · |x[first[p], j] − x[second[p], j]|."""
    if training.binary:
        by_feature = np.zeros(totals.shape[::-1])
        _weigh_bits(_packed(training), first, second, weights, by_feature)
        totals += by_feature.T
        return
    # A bag has few of the pairs, and with sampled probes the pairs have few of the samples.
    bags, pairs = np.nonzero(weights.T)
    samples, offsets = _in_a_tile(first, second)
    terms = np.searchsorted(bags, np.arange(len(totals) + 1)), offsets[pairs], weights[pairs, bags]
    tile, sums = aligned((len(samples), _TILE)), np.empty(_TILE)
    for span, chunk in training.chunks(_WIDTH):
        _weigh(np.ascontiguousarray(chunk), samples, *terms, tile, sums, span.start, totals)


def _in_a_tile(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The pairs' samples, and for each pair, where its two stand in a tile of those."""
    samples, rows = np.unique([first, second], return_inverse=True)
    return samples, np.ascontiguousarray(_TILE * rows.reshape(2, -1).T, dtype=np.int32)


def _packed(training: TrainingSet) -> Words:
    """Samples × words; feature j is bit j % 64 of word j // 64."""

    def pack() -> Words:
        words = np.zeros((training.n_samples, -(-training.n_features // 64)), dtype=np.uint64)
        for start in range(0, training.n_features, 4096):
            features, samples = training.columns[start : start + 4096].nonzero()
            _set_bits(words, samples.astype(np.int64), start + features.astype(np.int64))
        return words

    return training.shared("bits", pack)


@lean_kernel
def _set_bits(words: Words, samples: Ints, features: Ints) -> None:
    for entry in range(len(samples)):
        words[samples[entry], features[entry] >> 6] |= np.uint64(1) << np.uint64(
            features[entry] & 63
        )


@inner_kernel
def _count_ones(word: np.uint64) -> np.uint64:
    """LLVM knows this idiom, and compiles it to the processor's own instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@lean_kernel
def _count_differences(probes: Words, by_word: Words, row: Words, counts: Floats) -> None:
    for a in range(len(probes)):
        for b in range(len(row)):
            row[b] = 0
        for word in range(len(by_word)):
            own, others = probes[a, word], by_word[word]
            for b in range(len(row)):
                row[b] += _count_ones(own ^ others[b])
        for b in range(len(row)):
            counts[a, b] = row[b]


@lean_kernel
def _weigh_bits(words: Words, first: Ints, second: Ints, weights: Floats, totals: Floats) -> None:
    for pair in range(len(first)):
        for word in range(words.shape[1]):
            differing = words[first[pair], word] ^ words[second[pair], word]
            while differing:
                feature = np.uint64(64 * word) + trailing_zeros(differing)
                for bag in range(weights.shape[1]):
                    totals[feature, bag] += weights[pair, bag]
                differing &= differing - np.uint64(1)


@lean_kernel
def _add_distances(samples: Floats, width: int, found: Floats) -> None:
    """From each of the last samples to those before it, and to a few after it. Four of them share
    each load of a sample."""
    first = len(samples) - len(found)
    for start in range(0, len(samples), _WIDTH):
        for top in range(len(found) - 1, -1, -4):
            a = (first + top) * _WIDTH
            b, c, d = a - (top > 0) * _WIDTH, a - 2 * (top > 1) * _WIDTH, a - 3 * (top > 2) * _WIDTH
            for other in range(start, min(start + _WIDTH, first + top)):
                to_a = to_b = to_c = to_d = zeros(samples)
                for j in range(0, width, DOUBLES):
                    values = load(samples, other * _WIDTH + j)
                    to_a += abs(load(samples, a + j) - values)
                    to_b += abs(load(samples, b + j) - values)
                    to_c += abs(load(samples, c + j) - values)
                    to_d += abs(load(samples, d + j) - values)
                for below, sums in enumerate((to_a, to_b, to_c, to_d)):
                    if below <= top:
                        found[top - below, other] += total(sums)


@lean_kernel
def _weigh(
    columns: Floats,
    samples: Ints,
    starts: Ints,
    offsets: Ints,
    weights: Floats,
    tile: Floats,
    sums: Floats,
    first_feature: int,
    totals: Floats,
) -> None:
    """A bag's terms run from its start to the next one's. `offsets` point into the tile."""
    for first in range(0, len(columns), _TILE):
        chunk = columns[first : first + _TILE]
        _fill(chunk, samples, tile)
        for bag in range(len(totals)):
            a = b = c = d = zeros(tile)
            for term in range(np.uint64(starts[bag]), np.uint64(starts[bag + 1])):
                one, other, weight = offsets[term, 0], offsets[term, 1], weights[term]
                a += weight * abs(load(tile, one) - load(tile, other))
                b += weight * abs(load(tile, one + 8) - load(tile, other + 8))
                c += weight * abs(load(tile, one + 16) - load(tile, other + 16))
                d += weight * abs(load(tile, one + 24) - load(tile, other + 24))
            for at, part in enumerate((a, b, c, d)):
                store(sums, at * DOUBLES, part)
            target_row = totals[bag, first_feature + first :]
            for j in range(len(chunk)):
                target_row[j] += sums[j]


@inlined_kernel
def _fill(chunk: Floats, samples: Ints, tile: Floats) -> None:
    """From features × all samples to these samples × features, and zeros after the last."""
    for start in range(0, len(samples), _BAND):
        some, target = samples[start : start + _BAND], tile[start:]
        for j in range(len(chunk)):
            for i in range(len(some)):
                target[i, j] = chunk[j, np.uint64(some[i])]
    for j in range(len(chunk), _TILE):
        for i in range(len(samples)):
            tile[i, j] = 0.0
