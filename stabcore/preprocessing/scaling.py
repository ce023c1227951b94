"""Give every feature one scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.preprocessing.extremes import extremes_of
from stabcore.preprocessing.step import Chunk, Step

# Values that differ by rounding alone must not be stretched into a feature.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class RangeScaling(Step):
    """(x − origin) / range. A constant feature has the range 0, and becomes 0."""

    origins: Floats
    ranges: Floats

    name = "range_scaling"

    @classmethod
    def fit(cls, chunk: Chunk, keep_zeros: bool = False) -> Self:
        """Sparse data keeps its zeros. No built-in selector or predictor is changed by a shift."""
        low, _, _, high = extremes_of(chunk.values, seconds=False)
        ranges = high - low
        ranges[ranges <= ROUNDING * np.abs(high)] = 0
        return cls(np.zeros_like(low) if keep_zeros else low, ranges)

    def apply(self, chunk: Chunk) -> None:
        chunk.values -= self.origins
        chunk.values /= np.where(self.ranges > 0, self.ranges, np.inf)


@dataclass(frozen=True, eq=False)
class Standardization(Step):
    means: Floats
    deviations: Floats

    name = "standardize"

    def apply(self, chunk: Chunk) -> None:
        chunk.values = (chunk.values - self.means) / self.deviations


def standardization(train: Floats) -> tuple[Floats, Floats]:
    """Each row's mean and standard deviation, as columns. A constant row is left unscaled."""
    return standardize(train.copy(order="K"))


def standardize(rows: Floats) -> tuple[Floats, Floats]:
    """Overwrite each row with its z-scores, and return its `standardization`."""
    means = rows.mean(axis=1, keepdims=True)
    rows -= means
    spreads = np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])[:, None]
    spreads[spreads <= 1e-12 * np.abs(means)] = 1
    rows /= spreads
    return means, spreads
