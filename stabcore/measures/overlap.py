"""Agreement between two sets of sizes a and b, with i features in common, out of p."""

from collections.abc import Callable
from math import nan, sqrt

from stabcore.measures.base import Context, Measure, ratio


def _measure(
    name: str, description: str, formula: Callable[[int, int, int, int], float], lowest: float = 0
) -> Measure:
    def pair(first: set[int], second: set[int], context: Context) -> float:
        return formula(len(first), len(second), len(first & second), context.n_features)

    return Measure(
        name=name,
        description=description,
        prepare=lambda features: set(features.tolist()),
        pair=pair,
        bounds=(lowest, 1),
        undefined="A list is empty or holds every feature"
        + (", or the lists differ in length." if name == "kuncheva" else "."),
    )


def _beyond_chance(
    name: str, description: str, most: Callable[[int, int, int], float], lowest: float = -1
) -> Measure:
    """(i − e) / (most − e), where e = ab/p is the overlap of random sets."""
    return _measure(
        name,
        description,
        lambda a, b, i, p: ratio(i - a * b / p, most(a, b, p) - a * b / p),
        lowest,
    )


MEASURES = [
    _measure(
        "dice",
        "Share of a list that the other also holds: 2i / (a + b).",
        lambda a, b, i, p: ratio(2 * i, a + b),
    ),
    _measure("jaccard", "Intersection over union.", lambda a, b, i, p: ratio(i, a + b - i)),
    _measure("ochiai", "i / √(ab).", lambda a, b, i, p: ratio(i, sqrt(a * b))),
    _measure(
        "subset_hamming",
        "Share of all features on which the two sets agree.",
        lambda a, b, i, p: (p - a - b + 2 * i) / p,
    ),
    _measure(
        "phi",
        "Correlation of the two sets' indicator vectors.",
        lambda a, b, i, p: ratio(i * p - a * b, sqrt(a * b * (p - a) * (p - b))),
        lowest=-1,
    ),
    _measure(
        "lustgarten",
        "Overlap beyond chance, over the range that the overlap can take.",
        lambda a, b, i, p: ratio(i - a * b / p, min(a, b) - max(0, a + b - p)),
        lowest=-1,
    ),
    _beyond_chance(
        "kuncheva",
        "Overlap beyond chance, for lists of one length.",
        lambda a, b, p: a if a == b else nan,
    ),
    _beyond_chance(
        "kappa", "Overlap beyond chance, of the mean size.", lambda a, b, p: (a + b) / 2
    ),
    _beyond_chance("unadjusted", "Overlap beyond chance, of √(ab).", lambda a, b, p: sqrt(a * b)),
    _beyond_chance(
        "wald",
        "Overlap beyond chance, of the smaller size.",
        lambda a, b, p: min(a, b),
        lowest=float("-inf"),
    ),
]
