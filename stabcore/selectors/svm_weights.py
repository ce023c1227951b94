"""Ranking by the weights of one linear SVM."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Floats, spans
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.solvers import svm, tall_svm
from stabcore.solvers.tall_svm import MOST_FOR_GRAM


class SvmBased(Selector):
    c: float = Field(default=1, ge=1e-6, le=1000)
    """The soft margin's penalty, C."""

    citation: ClassVar[str] = "Guyon, Weston, Barnhill and Vapnik 2002"

    def working_bytes(self, shape: JobShape) -> int:
        n = shape.n_samples
        return int(4 * shape.n_values) if n > MOST_FOR_GRAM else 16 * n**2

    def for_many_samples(self, n_samples: int) -> Self:
        """The loss sums over the samples, so a fixed C would regularise ever less, and take ever
        more passes to converge."""
        return self.model_copy(update={"c": float(f"{MOST_FOR_GRAM / n_samples:.2g}")})

    def _descent_seconds(self, shape: JobShape) -> float:
        passes = max(1, self.c * shape.n_samples / MOST_FOR_GRAM) ** 0.5
        each = 5e-9 if shape.density == 1 else 4e-8
        return float(shape.n_columns * each * passes * shape.n_values)


class Svm(SvmBased):
    """Squared weights of a linear soft-margin SVM, summed over one-against-rest problems."""

    method: Literal["svm"] = "svm"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        targets = svm.one_against_rest(bags.labels, bags.n_classes)
        betas = np.zeros((len(bags), *targets.shape))
        rows = training.rows if training.n_samples > MOST_FOR_GRAM else None
        for counts, bag_betas in zip(bags.counts, betas, strict=True):
            training.checkpoint()
            for target, beta in zip(targets, bag_betas, strict=True):
                if rows:
                    tall_svm.solve(rows, target, self.c * counts, beta, training.checkpoint)
                    # What is left of Σβ would give weight to the features' means.
                    beta -= beta.mean()
                else:
                    svm.solve(training.gram, target, self.c * counts, beta)
        return squared_weights(training, betas)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        n = shape.n_samples
        if n > MOST_FOR_GRAM:
            return n_bags * self._descent_seconds(shape)
        held = n * (1 if n_bags == 1 else 0.65)
        solving = 2e-5 + held**2 * (3e-9 + 2e-11 * min(held, shape.n_features))
        weighing = 5e-11 * shape.n_values
        return 2.5e-11 * n**2 * shape.n_features + n_bags * shape.n_columns * (solving + weighing)


def squared_weights(training: TrainingSet, betas: Floats) -> Floats:
    """From bags × problems × samples of β to bags × features of Σw², where w = Xᵀβ."""
    stacked = betas.reshape(-1, training.n_samples)
    floors = (svm.NOISE * np.abs(betas).sum(axis=(1, 2))) ** 2
    scores = np.empty((len(betas), training.n_features))
    for span in spans(training.n_features, len(stacked), 1 << 20):
        weights = training.combine(stacked, span)
        weights *= weights
        weights.reshape(*betas.shape[:2], -1).sum(axis=1, out=scores[:, span])
    scores[scores <= floors[:, None]] = 0
    return scores
