"""Two features can decide the outcome together while neither differs alone.

Their product then bears on the outcome, so all products are tested under the same shuffles. This
is for few features: among thousands there are too many pairs for a pilot to find the one.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stabcore.analyses.associations.null import PRODUCT_CELLS, count_at_least, explained_shares
from stabcore.kernels.arrays import Floats, Singles, spans
from stabcore.outcomes.adjustment import Adjustment

MOST_FEATURES, FEWEST_UNITS = 250, 40
MOST_MULTIPLICATIONS = 2e10
# In standard deviations. Two large values must not make one wild product.
CLIP = 3


class BestPair(NamedTuple):
    p_value: float
    first: int
    second: int


def can_test_pairs(n_features: int, n_units: int, shuffle_cells: int) -> bool:
    affordable = n_features**2 / 2 * shuffle_cells <= MOST_MULTIPLICATIONS
    return 2 <= n_features <= MOST_FEATURES and n_units >= FEWEST_UNITS and affordable


def best_pair(
    directions: Floats,
    adjustment: Adjustment,
    shuffles: Singles,
    with_squares: bool,
    checkpoint: Callable[[], None],
) -> BestPair:
    """For units × features of length 1. A square sees a difference in spread."""
    scores = np.clip(directions * np.sqrt(len(directions)), -CLIP, CLIP)
    first, second = np.triu_indices(scores.shape[1], 0 if with_squares else 1)
    largest, real = np.zeros(len(shuffles), dtype=np.float32), np.empty(len(first))
    for span in spans(len(first), max(len(shuffles), len(scores)), PRODUCT_CELLS):
        checkpoint()
        products = adjustment.residuals(scores[:, first[span]] * scores[:, second[span]])
        lengths = np.linalg.norm(products, axis=0)
        shares = explained_shares(shuffles, products / np.where(lengths > 1e-9, lengths, np.inf))
        largest, real[span] = np.maximum(largest, shares.max(axis=1)), shares[0]
    best = real.argmax()
    return BestPair(count_at_least(largest)[0] / len(largest), int(first[best]), int(second[best]))
