"""From the trials' overlaps to a forecast, its interval, and the sample size for a target.

The constants were fitted on the tuning populations of `benchmarks.forecast`.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, pow

# The odds of overlap beyond chance grow as this power of the sample size.
GROWTH = 0.9
SIMULATION_WEIGHT = 0.6


@dataclass(frozen=True)
class Outlook:
    value: float
    low: float
    high: float


def carried_forward(halves: float, chance: float, multiple: float) -> float:
    """The overlap of the pilot's halves, carried along a fixed learning curve."""
    beyond = _beyond(halves, chance)
    grown = beyond * (2 * multiple) ** GROWTH
    return chance + (1 - chance) * float(grown / (1 - beyond + grown))


def outlook(halves: float, simulated: float | None, chance: float, multiple: float) -> Outlook:
    """The two forecasts err in different ways, so their blend beats either."""
    carried = carried_forward(halves, chance, multiple)
    value = carried
    if simulated is not None:
        value += SIMULATION_WEIGHT * (max(simulated, chance) - carried)
    margin = (0.04 + 0.25 * (value * (1 - value)) ** 0.5) * multiple**0.5
    return Outlook(value, max(0, value - margin), min(1, value + margin))


def size_for(target: float, curve: list[tuple[int, float]]) -> int | None:
    """Where a curve of (sample size, overlap) first reaches the target, linearly in log size."""
    if curve[0][1] >= target:
        return curve[0][0]
    for (small, below), (large, above) in pairwise(curve):
        if above >= target:
            return ceil(small * pow(large / small, (target - below) / (above - below)) - 1e-9)
    return None


def _beyond(overlap: float, chance: float) -> float:
    return max(0, overlap - chance) / (1 - chance) if chance < 1 else 1
