"""A ranking as arrays. A long one is packed into five bytes a feature, in place of twelve.

Its order and its ties stay exact, and its scores keep seven digits. They are stored as the steps
from each to the next, which are small because the scores are sorted.
"""

import numpy as np

from stabcore.kernels.arrays import Arrays, Ints
from stabcore.kernels.ranking import Ranking

PACKED_FROM = 1 << 16
# Of a score's 64 bits. They leave room to part all the features that then share the other 36.
DROPPED_BITS = 28
# In a feature's third byte: its score differs from the one before.
IS_NEW = 0x80
LONG_STEP = 0xFFFF
_MAGNITUDE = (1 << 63) - 1


def bytes_of(length: int, with_scores: bool = True) -> int:
    return length * (12 if length < PACKED_FROM else 3 + 2 * with_scores)


def ranking_arrays(ranking: Ranking, prefix: str, with_scores: bool = True) -> Arrays:
    """Without its scores, a long ranking comes back with others that have the same ties."""
    order, scores = ranking.order, ranking.scores
    if len(order) < PACKED_FROM or ranking.members is not None:
        return ranking.to_arrays(prefix)
    high = (order >> 16).astype(np.uint8)
    high[1:] |= (scores[1:] != scores[:-1]) * np.uint8(IS_NEW)
    parts: dict[str, np.ndarray] = {"low": order.astype(np.uint16), "high": high}
    if with_scores:
        bits = np.ascontiguousarray(scores).view(np.int64)
        levels = np.where(bits < 0, -(bits & _MAGNITUDE), bits) + (1 << DROPPED_BITS - 1)
        steps = -np.diff(levels >> DROPPED_BITS, prepend=0)
        is_long = (steps < 0) | (steps >= LONG_STEP)
        parts["long steps"], steps[is_long] = steps[is_long], LONG_STEP
        parts["steps"] = steps.astype(np.uint16)
    return {f"{prefix}/{name}": part for name, part in parts.items()}


def ranking_in(arrays: Arrays, prefix: str) -> Ranking:
    if f"{prefix}/low" not in arrays:
        return Ranking.from_arrays(arrays, prefix)
    high = arrays[f"{prefix}/high"]
    order = (high & (IS_NEW - 1)).astype(np.int32) << 16 | arrays[f"{prefix}/low"]
    n_above = np.cumsum(high >= IS_NEW)
    if f"{prefix}/steps" not in arrays:
        return Ranking(order, -n_above.astype(np.float64))
    steps = arrays[f"{prefix}/steps"].astype(np.int64)
    steps[steps == LONG_STEP] = arrays[f"{prefix}/long steps"]
    # Scores that differed only in the dropped bits are parted again in the last ones.
    within: Ints = n_above - np.maximum.accumulate(n_above * (steps != 0))
    levels = -(np.cumsum(steps) << DROPPED_BITS) - within
    return Ranking(order, np.copysign(np.abs(levels).view(np.float64), levels))
