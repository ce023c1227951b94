"""Turn values into 0 and 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Binarization(Step):
    """1 above the feature's cut, otherwise 0."""

    cuts: Floats

    name = "binarize"

    @classmethod
    def fit(cls, chunk: Chunk, threshold: float | None) -> Self:
        """By default the median, or just under it where that would leave only zeros."""
        if threshold is not None:
            return cls(np.full(chunk.values.shape[1], threshold))
        median = np.median(chunk.values, axis=0)
        return cls(
            np.where(median < chunk.values.max(axis=0), median, np.nextafter(median, -np.inf))
        )

    def apply(self, chunk: Chunk) -> None:
        chunk.values[:] = chunk.values > self.cuts
