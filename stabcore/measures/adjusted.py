"""Agreement between sets that credits a feature for a similar one in the other set."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from stabcore.arrays import Ints
from stabcore.measures.base import Context, Measure


def _matched_correlation(first: Ints, second: Ints, context: Context) -> float:
    if not len(first) or not len(second):
        return np.nan
    weights = context.similarity.between(first, second)
    return float(weights[linear_sum_assignment(weights, maximize=True)].mean())


MEASURES = [
    Measure(
        name="matched_correlation",
        description="Mean absolute correlation over the best one-to-one matching of two lists.",
        pair=_matched_correlation,
        uses_similarity=True,
        undefined="A list is empty.",
    ),
]
