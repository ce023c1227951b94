"""Shift each sample of logged values by its median difference from a reference profile."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.data.loading import medians
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.step import Chunk, Step

LEAST_FEATURES, MOST_FEATURES, ROUNDS = 20, 2000, 3
# Keeps a factor finite.
LARGEST_SHIFT = 500


@dataclass(frozen=True, eq=False)
class MedianShift(Step):
    features: Ints
    """The places of the reference's features among all, the steadiest first."""
    reference: Floats
    ceiling: float
    """A value of this or more was not detected."""

    name = "median_shift"
    keeps_outliers = True

    @classmethod
    def fit(cls, data: DataView, rows: Ints, ceiling: float, among: Ints | None = None) -> Self:
        """The reference is the steadier half of the features that are detected most often.

        If a fifth of all features rose in one class, a median over all would lower the rest.
        """
        seen = np.sum([(chunk < ceiling).sum(axis=0) for chunk in data.whole(rows)], axis=0)
        if among is not None:
            seen[np.setdiff1d(np.arange(len(seen)), among)] = 0
        enough = max(1, np.sort(seen)[-max(LEAST_FEATURES, len(seen) // 5) :][0])
        common = np.flatnonzero(seen >= enough)
        common = common[np.argsort(data.name_hashes[common])[:MOST_FEATURES]]
        if not len(common):
            return cls(common, np.empty(0), ceiling)
        values = _detected(data.read(rows, common), ceiling)
        reference, steady = np.nanmean(values, axis=0), np.arange(len(common))
        for _ in range(ROUNDS):
            level = values - medians((values - reference)[:, steady].T)[:, None]
            reference, spreads = np.nanmean(level, axis=0), np.nanstd(level, axis=0)
            # A feature that sits at a floor is steady, and says nothing of the level.
            spreads[np.nanstd(values, axis=0) < 1e-9] = np.inf
            n_steady = max(LEAST_FEATURES // 2, int(np.isfinite(spreads).sum()) // 2)
            steady = np.argsort(spreads.round(9), kind="stable")[:n_steady]
        return cls(common[steady], reference[steady], ceiling)

    def for_inputs(self, data: DataView, inputs: Ints) -> Self:
        return replace(self, features=np.searchsorted(inputs, self.features))

    def shifts_of(self, differences: Floats) -> Floats:
        """From features × samples."""
        return medians(differences)

    def apply(self, chunk: Chunk) -> None:
        if not len(self.features):
            return
        values = _detected(chunk.data.read(chunk.rows, self.features), self.ceiling)
        shifts = self.shifts_of((self.reference - values).T)
        chunk.factors = 2 ** np.clip(shifts, -LARGEST_SHIFT, LARGEST_SHIFT)
        chunk.values += shifts[:, None]


def _detected(values: Floats, ceiling: float) -> Floats:
    return np.where(values < ceiling, values, np.nan)
