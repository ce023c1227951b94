"""The logarithm."""

from dataclasses import dataclass

import numpy as np

from stabcore.data.outline import STRAY_NEGATIVES
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Ints
from stabcore.preprocessing.normalization import low_end
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Log2(Step):
    """log2(1 + x / pseudocount), which keeps zeros. For 0 it is log2(x), and x ≤ 0 is missing."""

    pseudocount: float
    of_reads: bool = False
    """Counting noise lowers the mean of a logarithm, and most in a shallow sample. Adding
    x / (x + pseudocount) of half a read cancels that, to second order."""

    name = "log2"
    keeps_outliers = True

    @property
    def most_negative(self) -> float:
        return 0 if self.pseudocount else STRAY_NEGATIVES

    def apply(self, chunk: Chunk) -> None:
        values = chunk.values
        if self.of_reads and chunk.factors is not None:
            values += chunk.factors[:, None] / 2 * (values / (values + self.pseudocount))
        if self.pseudocount and chunk.data.is_sparse:
            seen = values != 0
            values[seen] = np.log2(values[seen] / self.pseudocount + 1)
            return
        if self.pseudocount:
            values /= self.pseudocount
            values += 1
        else:
            values[values <= 0] = np.nan
        np.log2(values, out=values)


def smallest_seen(data: DataView, rows: Ints) -> float:
    """The least value that even the less sensitive samples show, which stands for one read."""
    least = np.concatenate([np.where(b > 0, b, np.inf).min(axis=1) for b in data.whole(rows)])
    least = least[np.isfinite(least)]
    return max(-low_end(-least), 1e-150) if len(least) else 1
