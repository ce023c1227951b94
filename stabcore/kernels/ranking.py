"""Scores into ranks, with ties kept as ties.

Sorting runs on 64-bit keys: a score's leading 42 bits, then the feature's position. That is
several times quicker than an argsort, and scores that agree to nine digits tie, so rounding noise
does not order features that are equal on paper.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Arrays, Floats, Ints, Words, spans
from stabcore.kernels.compiling import inner_kernel, lean_kernel

# A sort key keeps 22 bits for the feature.
MAX_FEATURES = 1 << 22
POSITION_MASK = np.uint64(MAX_FEATURES - 1)
_SIGN = np.uint64(1 << 63)
# The keys of scores above 0 lie below this one.
ZERO_KEY = _SIGN
_HALF_STEP = np.uint64(MAX_FEATURES // 2)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Features, best first, with scores that never rise. It may stop short of all features.

    For a group-based selector, `members[offsets[i]:offsets[i + 1]]` is the i-th feature's group.
    """

    order: Ints
    scores: Floats
    members: Ints | None = None
    offsets: Ints | None = None

    @cached_property
    def mid_ranks(self) -> Floats:
        """The rank at each place; tied features share the mean of their places."""
        is_edge = np.ones(len(self.scores) + 1, dtype=bool)
        np.not_equal(self.scores[1:], self.scores[:-1], out=is_edge[1:-1])
        edges = np.flatnonzero(is_edge)
        return np.repeat((edges[:-1] + edges[1:] + 1) / 2, edges[1:] - edges[:-1])

    def by_feature(self, values: Floats) -> Floats:
        """Rearrange a value a place into a value a feature. The ranking must be complete."""
        arranged = np.empty(len(values))
        arranged[self.order] = values
        return arranged

    def top(self, k: int) -> Ints:
        """As a list to take. There is none where no feature has a score."""
        return self.order[: k if self.scores.any() else 0]

    def tied_at(self, k: int) -> bool:
        """Whether a tie runs across the end of the top k."""
        return k < len(self.scores) and bool(self.scores[k - 1] == self.scores[k])

    def group(self, place: int) -> Ints:
        if self.members is None or self.offsets is None:
            return self.order[place : place + 1]
        return self.members[self.offsets[place] : self.offsets[place + 1]]

    def to_arrays(self, prefix: str) -> Arrays:
        arrays: Arrays = {"order": self.order.astype(np.int32), "scores": self.scores}
        if self.members is not None and self.offsets is not None:
            groups = {"members": self.members, "offsets": self.offsets}
            arrays = {**arrays, **{name: part.astype(np.int32) for name, part in groups.items()}}
        return {f"{prefix}/{name}": array for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> Self:
        members, offsets = (arrays.get(f"{prefix}/{name}") for name in ("members", "offsets"))
        return cls(arrays[f"{prefix}/order"], arrays[f"{prefix}/scores"], members, offsets)


def sort_scores(scores: Floats) -> tuple[Ints, Floats]:
    """Positions from best to worst, and their scores. Ties go by position and share one score."""
    keys, shared = _keys(scores[None, :])[0], np.empty(len(scores))
    keys.sort()
    _unpack_scores(keys, np.ascontiguousarray(scores, np.float64), shared)
    return keys.view(np.int64), shared


def order_of(scores: Floats) -> Ints:
    """Positions from best to worst."""
    keys = _keys(scores[None, :])[0]
    keys.sort()
    return np.asarray(keys & POSITION_MASK).view(np.int64)


def mid_ranks(scores: Floats) -> Floats:
    """Overwrite each row of scores with its mid-ranks, 1 for the best."""
    for rows in spans(*scores.shape):
        keys = _keys(scores[rows])
        keys.sort(axis=1)
        _unpack_ranks(keys, scores[rows])
    return scores


@inner_kernel
def sort_key(bits: np.uint64, position: np.uint64) -> np.uint64:
    """From a score's bits, a key that sorts high scores first, and ties by position."""
    rounded = ((bits & ~_SIGN) + _HALF_STEP) & ~POSITION_MASK
    return (_SIGN + rounded if bits & _SIGN else _SIGN - rounded) | position


def _keys(scores: Floats) -> Words:
    keys = np.array(scores, dtype=np.float64, order="C").view(np.uint64)
    _pack(keys)
    return keys


@lean_kernel
def _pack(bits: Words) -> None:
    for row in range(bits.shape[0]):
        for position in range(bits.shape[1]):
            bits[row, position] = sort_key(bits[row, position], np.uint64(position))


@lean_kernel
def _unpack_scores(keys: Words, scores: Floats, shared: Floats) -> None:
    """Leaves each key as its position."""
    previous, score = np.uint64(0), 0.0
    for place in range(len(keys)):
        key = keys[place]
        keys[place] = key & POSITION_MASK
        if place == 0 or (key ^ previous) > POSITION_MASK:
            score = scores[key & POSITION_MASK]
        shared[place], previous = score, key


@lean_kernel
def _unpack_ranks(keys: Words, ranks: Floats) -> None:
    length = keys.shape[1]
    for row in range(keys.shape[0]):
        start = 0
        while start < length:
            stop = start + 1
            while stop < length and (keys[row, stop] ^ keys[row, start]) <= POSITION_MASK:
                stop += 1
            for place in range(start, stop):
                ranks[row, keys[row, place] & POSITION_MASK] = (start + stop + 1) / 2
            start = stop
