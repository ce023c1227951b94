"""One score for identical features, where a method would part them by their order alone."""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, Words
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.randomness import scramble
from stabcore.sampling.training import TrainingSet


def share_best(training: TrainingSet, scores: Floats) -> Floats:
    """In each row of bags × features, give identical features the best of their scores."""
    twins, starts = training.shared("twins", lambda: _identical_features(training))
    if len(twins):
        best = np.maximum.reduceat(scores[:, twins], starts, axis=1)
        scores[:, twins] = np.repeat(best, np.diff(starts, append=len(twins)), axis=1)
    return scores


def _identical_features(training: TrainingSet) -> tuple[Ints, Ints]:
    """Features that share their scaled values, by a 64-bit hash, and where each set starts."""
    salts = scramble(np.arange(1, training.n_samples + 1, dtype=np.uint64))
    hashes = np.empty(training.n_features, dtype=np.uint64)
    for span, chunk in training.chunks():
        _hash_rows(np.ascontiguousarray(chunk).view(np.uint64), salts, hashes[span])
    order = np.argsort(hashes)
    same = np.diff(hashes[order]) == 0
    follows, is_followed = np.append(False, same), np.append(same, False)
    repeated = follows | is_followed
    return order[repeated], np.flatnonzero(~follows[repeated])


@lean_kernel
def _hash_rows(bits: Words, salts: Words, hashes: Words) -> None:
    for row in range(bits.shape[0]):
        total = np.uint64(0)
        for i in range(bits.shape[1]):
            word = bits[row, i] ^ salts[i]
            word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            total += word ^ (word >> np.uint64(31))
        hashes[row] = total
