"""From the overlap of a pilot's halves to a forecast, its interval, and the size for a target.

The constants were fitted on the tuning populations of `benchmarks.forecast`.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, pow, sqrt


@dataclass(frozen=True)
class Outlook:
    value: float
    low: float
    high: float


def outlook(halves: float, chance: float, growth: float, multiple: float) -> Outlook:
    """For two studies of this multiple of the pilot's size.

    The odds of overlap beyond chance grow as a power of the sample size. It starts at the
    selector's `growth`, and is half that where the halves agree wholly.
    """
    beyond = max(0, halves - chance) / (1 - chance) if chance < 1 else 1
    grown = beyond * pow(2 * multiple, growth * (1 - beyond / 2))
    ahead = grown / (1 - beyond + grown)
    value = chance + (1 - chance) * ahead
    # Quantiles of the error, the pilot's own sampling error included. They are lopsided near
    # chance, where a signal that the pilot cannot see may yet emerge.
    spread, reach = sqrt(ahead * (1 - ahead)), pow(multiple, 0.35) * (chance < 1)
    below, above = reach * (0.01 + 0.25 * spread), reach * (0.26 - 0.15 * spread)
    return Outlook(value, max(0, value - below), min(1, value + above))


def size_for(target: float, curve: list[tuple[int, float]]) -> int | None:
    """Where a curve of (sample size, overlap) first reaches the target, linearly in log size."""
    if curve[0][1] >= target:
        return curve[0][0]
    for (small, below), (large, above) in pairwise(curve):
        if above >= target:
            return ceil(small * pow(large / small, (target - below) / (above - below)) - 1e-9)
    return None
