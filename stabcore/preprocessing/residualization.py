"""Regress batches, cohorts and covariates out of the features.

Selectors get the features adjusted without a look at the outcome. Where the design goes with the
outcome, that takes some of the outcome's effect out too, so models get that part put back.
They take out only the terms that they ask of a new sample.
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
        design = chunk.design.matrix[chunk.rows]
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

    def fit(self, chunk: Chunk) -> Residualization:
        return Residualization(self.centres, self.solver @ (chunk.values - chunk.values[0]))


@dataclass(frozen=True, eq=False)
class Restoration:
    """A second regression of a model's features, on all terms and with the outcome in the fit.

    For batches and cohorts, the two together equal one such regression of the features as they
    were. A term that new samples are not asked for stays in all samples, as noise that the model
    learns to bear. Only the part of it that follows the outcome is taken out of the training
    samples, so that the model has no reason to lean on it.
    """

    solver: Floats
    train: Floats
    """Samples × terms, less the training means. The terms that are asked come first."""
    test: Floats
    centres: Floats
    """Of those that are asked."""

    @classmethod
    def of(
        cls, design: Design, rows: Ints, targets: Floats, test: Floats, on_own_scale: bool = False
    ) -> Self:
        """`targets` are the outcome of the training `rows`, and `test` is others' asked terms."""
        asked, outcome, known = design.asked, Adjustment.of(targets), set(design.asked.terms)
        others = design.to_regress_out(rows)[:, [term not in known for term in design.terms]]
        terms, n_asked = np.hstack([asked.to_regress_out(rows), others]), len(asked.terms)
        regression = Regression.of(terms, outcome)
        # A clinical predictor's share of the outcome belongs to its own model.
        regression.solver[asked.places_of(design.clinical)] = 0
        train, centres = np.nan_to_num(terms - regression.centres), regression.centres[:n_asked]
        train[:, n_asked:] -= outcome.residuals(train[:, n_asked:])
        test = np.nan_to_num(test - (means_of(test) if on_own_scale else centres))
        return cls(regression.solver, train, np.pad(test, [(0, 0), (0, others.shape[1])]), centres)

    def step(self, train: Floats) -> Residualization:
        """For new samples, from the training samples' features × samples."""
        return Residualization(self.centres, self.solver[: len(self.centres)] @ train.T)

    def apply(self, train: Floats, test: Floats) -> tuple[Floats, Floats]:
        """Each is features × samples."""
        coefficients = train @ self.solver.T
        return train - coefficients @ self.train.T, test - coefficients @ self.test.T

    def to_training(self, train: Floats) -> Floats:
        return train - train @ self.solver.T @ self.train.T
