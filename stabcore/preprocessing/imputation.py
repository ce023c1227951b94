"""Fill in missing values."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.blurring import blurred
from stabcore.preprocessing.normalization import low_end
from stabcore.preprocessing.step import Chunk, Step

ROUNDING = 1e-9
LAST_CYCLE = 40


@dataclass(frozen=True, eq=False)
class MedianImputation(Step):
    medians: Floats

    name = "median_imputation"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        """The medians of what is present, 0 where nothing is. A 0/1 feature stays 0/1."""
        ordered = np.sort(chunk.values, axis=0)
        present = (~np.isnan(ordered)).sum(axis=0)
        columns = np.arange(ordered.shape[1])
        lower, upper = ordered[(present - 1) // 2, columns], ordered[present // 2, columns]
        return cls(np.nan_to_num(lower if chunk.data.outline.binary else (lower + upper) / 2))

    def blurred(self, chunk: Chunk) -> Self:
        return type(self)(blurred(self.medians, chunk.values))

    def apply(self, chunk: Chunk) -> None:
        np.copyto(chunk.values, self.medians, where=np.isnan(chunk.values))


@dataclass(frozen=True, eq=False)
class CensoredImputation(Step):
    """For logged values: what is missing, or is under the feature's limit, becomes its fill."""

    limits: Floats
    fills: Floats

    name = "left_censored_imputation"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        """The fill is half the lowest value detected.

        A weakly loaded sample loses values that a strong one keeps, and normalising cannot bring
        them back. So a feature with gaps is censored in all samples where the weak ones lose it.
        """
        values = chunk.values
        shifts = np.zeros(len(values)) if chunk.factors is None else np.log2(chunk.factors)
        lowest = np.nan_to_num(np.fmin.reduce(values))
        in_weak_samples = np.fmin.reduce(values - shifts[:, None]) - low_end(-shifts)
        has_gaps = np.isnan(values).any(axis=0)
        limits = np.where(has_gaps, np.fmax(lowest, in_weak_samples), lowest)
        return cls(limits - np.where(has_gaps, ROUNDING, 1), limits - 1)

    def blurred(self, chunk: Chunk) -> Self:
        """To a quarter of a doubling."""
        return type(self)(np.round(4 * self.limits) / 4, np.round(4 * self.fills) / 4)

    def apply(self, chunk: Chunk) -> None:
        np.copyto(chunk.values, self.fills, where=~(chunk.values >= self.limits))


@dataclass(frozen=True, eq=False)
class RightCensoredImputation(CensoredImputation):
    """For Ct values: what is missing, or is over the feature's limit, becomes its fill."""

    name = "right_censored_imputation"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        factors = None if chunk.factors is None else 1 / chunk.factors
        mirrored = CensoredImputation.fit(replace(chunk, values=-chunk.values, factors=factors))
        return cls(-mirrored.limits, -mirrored.fills)

    def apply(self, chunk: Chunk) -> None:
        np.copyto(chunk.values, self.fills, where=~(chunk.values <= self.limits))


@dataclass(frozen=True, eq=False)
class NonDetects(Step):
    """A Ct of the last cycle or more stands for no value, and becomes missing."""

    ceiling: float

    name = "non_detects"
    keeps_outliers = True

    @classmethod
    def fit(cls, data: DataView, rows: Ints) -> Self:
        """The last cycle is 40, unless the values pile up at a lower whole number."""
        tops = np.concatenate([np.fmax.reduce(chunk, axis=1) for chunk in data.whole(rows)])
        highest = np.fmax.reduce(tops)
        is_cap = highest % 1 == 0 and np.count_nonzero(tops == highest) > 1
        return cls(float(min(highest, LAST_CYCLE) if is_cap else LAST_CYCLE))

    def apply(self, chunk: Chunk) -> None:
        chunk.values[chunk.values >= self.ceiling] = np.nan
