"""Regress batches, cohorts and covariates out of the features, without a look at the outcome."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import LOST, means_of
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Residualization(Step):
    """x − (terms − centres) · coefficients. A term that is not known counts as its centre."""

    centres: Floats
    coefficients: Floats
    """Terms × features."""

    name = "regress_out"

    @classmethod
    def fitter(cls, design: Floats) -> Callable[[Chunk], "Residualization"]:
        """For the training samples' terms, samples × terms."""
        centres = means_of(design)
        centred = np.nan_to_num(design - centres)
        lengths = np.linalg.norm(centred, axis=0)
        lengths[lengths <= 1e-12 * np.abs(centres)] = np.inf
        solver = np.linalg.pinv(centred / lengths, LOST) / lengths[:, None]
        return lambda chunk: cls(centres, solver @ (chunk.values - chunk.values[0]))

    def apply(self, chunk: Chunk) -> None:
        design = chunk.data.samples.design.matrix[chunk.rows]
        chunk.values -= np.nan_to_num(design - self.centres) @ self.coefficients
