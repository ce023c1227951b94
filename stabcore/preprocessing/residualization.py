"""Regress batches, cohorts and covariates out of the features.

Selectors get the features adjusted without a look at the outcome. Where the design goes with the
outcome, that takes some of the outcome's effect out too, so models get that part put back.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.data.design import Design
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import LOST, Adjustment, means_of
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Residualization(Step):
    """x − (terms − centres) · coefficients. A term that is not known counts as its centre."""

    centres: Floats
    coefficients: Floats
    """Terms × features."""

    name = "regress_out"

    def apply(self, chunk: Chunk) -> None:
        design = chunk.data.samples.design.matrix[chunk.rows]
        chunk.values -= np.nan_to_num(design - self.centres) @ self.coefficients


@dataclass(frozen=True, eq=False)
class Regression:
    """Of any feature on the training samples' terms."""

    centres: Floats
    solver: Floats
    """Terms × samples."""

    @classmethod
    def of(cls, design: Floats, beside: Adjustment | None = None) -> Self:
        """`design` is samples × terms. What is `beside` them is in the fit, but stays in."""
        centres = means_of(design)
        centred = np.nan_to_num(design - centres)
        lengths = np.linalg.norm(centred, axis=0)
        lengths[lengths <= 1e-12 * np.abs(centres)] = np.inf
        scaled = centred / lengths
        if beside is not None:
            scaled = beside.residuals(scaled)
        left, sizes, right = np.linalg.svd(scaled, full_matrices=False)
        inverse = right.T / np.where(sizes > LOST, sizes, np.inf) @ left.T
        return cls(centres, inverse / lengths[:, None])

    @classmethod
    def restoring(cls, design: Design, rows: Ints, targets: Floats) -> Self:
        """The second regression, with the outcome in the fit. A clinical predictor's share of the
        outcome belongs to its own model, so none of that is put back."""
        found = cls.of(design.to_regress_out(rows), Adjustment.of(targets))
        found.solver[design.places_of(design.clinical)] = 0
        return found

    def fit(self, chunk: Chunk) -> Residualization:
        return Residualization(self.centres, self.solver @ (chunk.values - chunk.values[0]))


@dataclass(frozen=True, eq=False)
class Restoration:
    """A second regression of adjusted features on the terms, with the outcome in the fit.

    The two together equal one such regression of the features as they were.
    """

    solver: Floats
    train: Floats
    """Samples × terms, less the training means."""
    test: Floats

    @classmethod
    def of(cls, regression: Regression, train: Floats, test: Floats, on_own_scale: bool) -> Self:
        """`train` and `test` are those samples' terms."""
        centres = means_of(test) if on_own_scale else regression.centres
        centred = np.nan_to_num(train - regression.centres), np.nan_to_num(test - centres)
        return cls(regression.solver, *centred)

    def apply(self, train: Floats, test: Floats) -> tuple[Floats, Floats]:
        """Each is features × samples."""
        coefficients = train @ self.solver.T
        return train - coefficients @ self.train.T, test - coefficients @ self.test.T

    def to_training(self, train: Floats) -> Floats:
        return train - train @ self.solver.T @ self.train.T
