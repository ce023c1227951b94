"""Each class against the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes.contrast import INTERVAL, Contrast, Effects


@dataclass(frozen=True, eq=False)
class ClassContrast(Contrast):
    names: list[str]
    members: Flags
    """Samples × classes."""

    @cached_property
    def columns(self) -> Floats:
        return self.members.astype(np.float64)

    @property
    def sides(self) -> list[str]:
        return self.names

    def effects(self, values: Floats, sides: Ints | None = None) -> Effects:
        """For the highest class, and for the one that stands apart."""
        residuals, each = self.adjustment.residuals(values), np.arange(values.shape[1])
        residuals[:, np.abs(residuals).max(axis=0) <= 1e-12 * np.abs(values).max(axis=0)] = 0
        offsets = self._inverse @ residuals
        means = values.mean(axis=0) + offsets - self.columns.mean(axis=0) @ offsets
        gaps, hedges = self._gaps(residuals)
        highest = apart = means.argmax(axis=0)
        if len(self.names) > 2:
            sizes = np.abs(gaps) * np.linalg.norm(self._left, axis=0)[:, None]
            # The cells of an interaction tie. Of those, the higher ones go first, by name.
            is_top, by_name = sizes >= (1 - 1e-9) * sizes.max(axis=0), np.argsort(self.names)
            apart = by_name[(is_top * (1 + (gaps > 0)))[by_name].argmax(axis=0)]
        apart = apart if sides is None else sides
        lengths, shares = np.linalg.norm(self._left, axis=0), self.columns.mean(axis=0)
        return {
            "unit_error": 1 / np.where(lengths > 0, lengths, np.nan)[apart],
            "above": 1 - shares[apart],
            "below": shares[apart],
            "higher_in": highest,
            "mean_difference": gaps[highest, each],
            "effect_size": hedges[highest, each],
            "stands_apart": apart,
            "effect": gaps[apart, each],
            "standardized_effect": hedges[apart, each],
            "class_means": means.T,
        }

    def intervals(self, values: Floats, sides: Ints) -> Floats:
        hedges = self._gaps(self.adjustment.residuals(values))[1][sides, np.arange(len(sides))]
        lengths = (self._left**2).sum(axis=0)[sides]
        variances = 1 / np.where(lengths > 0, lengths, np.nan) + hedges**2 / (2 * self._pooled)
        return np.asarray(hedges + INTERVAL * np.sqrt(variances))

    def detectable(self, correlation: float) -> str:
        share = self.columns.mean(axis=0).max()
        gap = correlation / np.sqrt((1 - correlation**2) * share * (1 - share))
        return f"a difference of about {gap:.1f} standard deviations between classes"

    def _gaps(self, residuals: Floats) -> tuple[Floats, Floats]:
        """Classes × features: the difference from the rest, and Hedges' g."""
        lengths = (self._left**2).sum(axis=0)[:, None]
        lengths[lengths < 1e-12] = np.nan
        gaps, totals = self._left.T @ residuals / lengths, (residuals**2).sum(axis=0)
        left = totals - gaps**2 * lengths
        spreads = np.sqrt(np.where(left > 1e-12 * totals, left, np.nan) / self._pooled)
        gaps = np.nan_to_num(gaps)
        return gaps, (1 - 3 / (4 * self._pooled - 1)) * gaps / spreads

    @property
    def _pooled(self) -> int:
        """The degrees of freedom of the spread within one class and the rest."""
        return max(1, self.adjustment.freedom - 1)

    @cached_property
    def _left(self) -> Floats:
        left = self.adjustment.residuals(self.columns)
        # A class that is the whole of its batch leaves only rounding.
        left[:, np.linalg.norm(left, axis=0) < 1e-7] = 0
        return left

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.pinv(self._left, 1e-7))
