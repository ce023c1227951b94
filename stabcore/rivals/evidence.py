"""Whether a column acts on the features among samples of one outcome, and how close it is to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import betaincc

from stabcore.data.design import matched_sets_of
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import LOST, Adjustment, means_of
from stabcore.rivals.subset import Subset

SMALLEST_P = 0.001


class Action(NamedTuple):
    p_value: float | None = None
    """None where it was not tested, as when the model leaves nothing of the column."""
    strength: float = 0
    """The features' mean F."""

    def at(self, level: float) -> bool:
        return self.p_value is not None and self.p_value <= level


@dataclass(frozen=True, eq=False)
class Baseline:
    """What is taken into account so far."""

    subset: Subset
    terms: Floats
    subjects: Ints
    """Each sample is its own where there are none."""

    def with_terms(self, columns: Floats) -> Self:
        return replace(self, terms=np.column_stack([self.terms, columns]))

    @cached_property
    def outcome(self) -> Floats:
        """Samples × contrasts, orthonormal."""
        return self.subset.samples.outcome.contrast(self._bare).directions

    def outcome_left(self, columns: Floats) -> float:
        """By these columns alone."""
        return self._left_by(Adjustment.of(columns))

    def outcome_left_within(self, groups: Ints) -> float:
        """The same for a column of levels, however many."""
        return self._left_by(Adjustment.of(self.terms[:, :0], groups))

    @cached_property
    def matched_sets(self) -> Ints | None:
        return matched_sets_of(self.subjects, self.subset.samples.outcome.levels)

    def outcome_left_in_sets(self, columns: Floats) -> float:
        """Of what the matched sets leave, since the tests compare within those."""
        before = self._left_by(Adjustment.of(columns[:, :0], self.matched_sets))
        return self._left_by(Adjustment.of(columns, self.matched_sets)) / max(before, 1e-12)

    def goes_with_outcome(self, columns: Floats, level: float) -> bool:
        return (
            self._bare.p_value_of(np.nan_to_num(columns - means_of(columns)), self.outcome) <= level
        )

    def action_of(self, columns: Floats, beyond: Floats | None = None) -> Action:
        """Between subjects, or within them if that is where the columns vary."""
        beyond = columns[:, :0] if beyond is None else beyond
        if len(self._between.means.indptr) <= len(columns):
            within = (self._within.adjustment.residuals(columns) ** 2).sum()
            if within > 0.1 * len(columns) * columns.var(axis=0).sum():
                return self._within.action_of(columns, beyond)
        return self._between.action_of(columns, beyond)

    def _left_by(self, adjustment: Adjustment) -> float:
        left = adjustment.residuals(self.outcome)
        return float((left**2).sum() / max(1, self.outcome.shape[1]))

    @cached_property
    def _bare(self) -> Adjustment:
        return Adjustment.of(self.terms[:, :0])

    @cached_property
    def _between(self) -> "Stratum":
        shares = 1 / np.bincount(self.subjects)[self.subjects]
        means = sparse.csr_array((shares, (self.subjects, range(len(shares)))))
        known = means @ np.column_stack([self.terms, self.outcome])
        return Stratum(self.subset.values, means, Adjustment.of(known))

    @cached_property
    def _within(self) -> "Stratum":
        known = Adjustment.of(np.column_stack([self.terms, self.outcome]), self.subjects)
        return Stratum(self.subset.values, sparse.eye_array(len(self.terms), format="csr"), known)


@dataclass(frozen=True, eq=False)
class Stratum:
    """The features' variation between subjects or within them, beyond what is known."""

    values: Floats
    means: sparse.csr_array
    """Rows × samples."""
    adjustment: Adjustment

    def action_of(self, columns: Floats, beyond: Floats) -> Action:
        """By the sum of the features' r², which sees a broad effect, and by the largest."""
        directions = self.adjustment.directions(self.means @ columns)
        if beyond.size:
            known = self.adjustment.directions(self.means @ beyond)
            left = directions - known @ (known.T @ directions)
            vectors, sizes, _ = np.linalg.svd(left, full_matrices=False)
            directions = vectors[:, sizes > 10 * LOST]
        rank, freedom = directions.shape[1], self.adjustment.freedom
        if not 0 < rank < freedom or not self._features.size:
            return Action()
        shares = np.minimum(((directions.T @ self._features) ** 2).sum(axis=0), 1 - 1e-9)
        largest = len(shares) * betaincc(rank / 2, (freedom - rank) / 2, shares.max())
        p_value = 2 * min(largest, self._p_value_of_sum(float(shares.sum()), rank))
        strength = shares.mean() / rank / (1 - shares.mean()) * (freedom - rank)
        return Action(float(np.clip(p_value, SMALLEST_P, 1)), float(strength))

    def _p_value_of_sum(self, total: float, rank: int) -> float:
        """Among random directions. Their sum has a known mean and variance, and is given the
        beta distribution that is as skewed as the features' correlations make it."""
        (squares, cubes), freedom = self._moments, self.adjustment.freedom
        mean = rank / freedom
        variance = 2 * rank * (1 - mean) * squares / ((freedom - 1) * (freedom + 2))
        if variance < 1e-12:
            return 1
        size = freedom / 2 * squares**3 / max(cubes, 0.01 * squares**1.5) ** 2
        score = (total - mean * self._features.shape[1]) / np.sqrt(variance)
        share = mean + score * np.sqrt(mean * (1 - mean) / (size + 1))
        return float(betaincc(size * mean, size * (1 - mean), np.clip(share, 0, 1)))

    @cached_property
    def _features(self) -> Floats:
        """Residuals of length 1. Each row counts alike, so that no odd sample decides."""
        left = self.adjustment.residuals(self.means @ self.values)
        sizes = np.linalg.norm(left, axis=1, keepdims=True)
        left = self.adjustment.residuals(left / np.maximum(sizes, np.median(sizes) + LOST))
        lengths = np.linalg.norm(left, axis=0)
        return np.asarray(left[:, lengths > LOST] / lengths[lengths > LOST])

    @cached_property
    def _moments(self) -> tuple[float, float]:
        """The sums of squares and of cubes of the correlations' eigenvalues, about their mean."""
        own, freedom = self._features, self.adjustment.freedom
        products = own @ own.T if len(own) < own.shape[1] else own.T @ own
        mean, squares = own.shape[1] / freedom, float((products**2).sum())
        cubes = float((products @ products * products).sum())
        return squares - freedom * mean**2, cubes - 3 * mean * squares + 2 * freedom * mean**3
