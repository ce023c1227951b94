"""Log2 fold changes, free of the shrinkage that a pseudocount brings to small counts."""

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.outcomes.contrast import Effects

# Of the pseudocount. After TMM that is an eighth of a read, as in edgeR, and keeps a ratio finite.
PRIOR = 1 / 16


def fold_changes(effects: Effects, margins: Floats) -> tuple[Floats, Floats, Floats]:
    """From effects on log2(1 + x / pseudocount), ± their margins, to those on log2(x).

    The means at both ends of an effect are taken back through the logarithm, each with its own
    interval, and those two are joined as by Donner and Zou (2012).
    """
    above, below = effects["above"], effects["below"]
    span, ends = above + below, np.array([[0], [-1], [1]])
    first, second = (
        _without_pseudocount(
            effects["mean"] + reach * effects["effect"] + np.sqrt(abs(reach) * span) * ends * own
        )
        for own in [np.nan_to_num(margins)]
        for reach in (above, -below)
    )
    change, unknown = first[0] - second[0], 0 * margins
    low = change - np.hypot(first[0] - first[1], second[2] - second[0]) + unknown
    high = change + np.hypot(first[2] - first[0], second[0] - second[1]) + unknown
    return change / span, low / span, high / span


def _without_pseudocount(logs: Floats) -> Floats:
    logs = np.maximum(logs, 0)
    return np.asarray(logs + np.log2(1 - (1 - PRIOR) * np.exp2(-logs)))
