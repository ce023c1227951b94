"""The ends of each feature's values, in one pass."""

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import DOUBLES, if_less, load, load_first, prefetch, store

# Samples that are read between two stores.
BAND = 8


def extremes_of(values: Floats, seconds: bool = True) -> Floats:
    """The two lowest and the two highest values of each column, in rising order.

    Without `seconds`, the middle two are left infinite.
    """
    found = np.full((4, values.shape[1] + DOUBLES), np.inf)
    found[2:] = -np.inf
    _note(np.ascontiguousarray(values, np.float64), seconds, found)
    return found[:, :-DOUBLES]


@lean_kernel
def _note(values: Floats, seconds: bool, found: Floats) -> None:
    (n, width), row = values.shape, found.shape[1]
    for top in range(0, n, BAND):
        for j in range(0, width, DOUBLES):
            lowest, low = load(found, j), load(found, row + j)
            high, highest = load(found, 2 * row + j), load(found, 3 * row + j)
            for i in range(top, min(n, top + BAND)):
                prefetch(values, (i + BAND) * width + j)
                x = load_first(values, i * width + j, width - j)
                if seconds:
                    above, below = if_less(x, lowest, lowest, x), if_less(highest, x, highest, x)
                    low, high = if_less(above, low, above, low), if_less(high, below, below, high)
                lowest, highest = if_less(x, lowest, x, lowest), if_less(highest, x, x, highest)
            for at, each in enumerate((lowest, low, high, highest)):
                store(found, at * row + j, each)
