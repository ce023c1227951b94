"""Set aside features that are barely seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Flags
from stabcore.preprocessing.step import Chunk, Step

LEAST_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class DropRare(Step):
    """The others become 0, and so rank last as any constant feature does."""

    kept: Flags

    name = "drop_rare"
    keeps_outliers = True

    @classmethod
    def fit(cls, chunk: Chunk, floor: float) -> Self:
        n_samples = len(chunk.values)
        least = max(min(2, n_samples // 2), np.ceil(LEAST_SHARE * n_samples))
        return cls((chunk.values > floor).sum(axis=0) >= least)

    @property
    def most_negative(self) -> float:
        return 0

    def apply(self, chunk: Chunk) -> None:
        np.copyto(chunk.values, 0, where=~self.kept)
