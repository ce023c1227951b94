"""Ranking by the weights of one linear SVM."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Floats, spans
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.solvers import svm, tall_svm
from stabcore.solvers.rows import Rows

# The loss sums over the samples, so past this many a fixed C would regularise ever less, and take
# ever more passes to converge. A Gram matrix of more is never solved on.
MANY_SAMPLES = 2000
# The share of the samples that a bootstrap bag holds.
IN_A_BAG = 0.65


class SvmBased(Selector):
    c: float = Field(default=1, ge=1e-6, le=1000)
    """The soft margin's penalty, C."""
    exact: bool = False
    """Solve to the optimum with up to 2,000 training samples, even where coordinate descent is much
    quicker."""

    citation: ClassVar[str] = "Guyon, Weston, Barnhill and Vapnik 2002"

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        return (self._descent_seconds if self._descends(shape) else self._exact_seconds)(
            shape, n_bags
        )

    def working_bytes(self, shape: JobShape) -> int:
        return int(4 * shape.n_values) if self._descends(shape) else 16 * shape.n_samples**2

    def usual_with(self, n_samples: int) -> Self:
        return self.model_copy(update={"c": float(f"{min(1, MANY_SAMPLES / n_samples):.2g}")})

    def _descends(self, shape: JobShape) -> bool:
        if shape.n_samples > MANY_SAMPLES or self.exact:
            return shape.n_samples > MANY_SAMPLES
        descent = svm.WORTH_DESCENT * self._descent_seconds(shape, self.n_bags)
        return descent < self._exact_seconds(shape, self.n_bags)

    @abstractmethod
    def _exact_seconds(self, shape: JobShape, n_bags: int) -> float: ...

    def _descent_seconds(self, shape: JobShape, n_bags: int) -> float:
        n = shape.n_samples * (1 if n_bags == 1 else IN_A_BAG)
        passes = max(1, self.c, self.c * n / MANY_SAMPLES) ** 0.5
        each = passes * tall_svm.seconds(n, shape.n_features, shape.density)
        return float(n_bags * shape.n_columns * each)


class Svm(SvmBased):
    """Squared weights of a linear soft-margin SVM, summed over one-against-rest problems."""

    method: Literal["svm"] = "svm"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        targets = svm.one_against_rest(bags.labels, bags.n_classes)
        betas = np.zeros((len(bags), *targets.shape))
        if self._descends(JobShape.of(training, bags)):
            rows, bounds = training.rows, self.c * bags.counts
            fits = zip(bounds, betas, strict=True)
            return np.array([by_descent(training, rows, targets, *each) for each in fits])
        for counts, bag_betas in zip(bags.counts, betas, strict=True):
            training.checkpoint()
            for target, beta in zip(targets, bag_betas, strict=True):
                svm.solve(training.gram, target, self.c * counts, beta)
        return squared_weights(training, betas)

    def _exact_seconds(self, shape: JobShape, n_bags: int) -> float:
        n, d = shape.n_samples, shape.n_features
        each = svm.seconds(n * (1 if n_bags == 1 else IN_A_BAG), d) + 5e-11 * shape.n_values
        # The Gram matrix serves the shuffles too.
        return 8e-12 * n**2 * d + n_bags * shape.n_columns * each


def by_descent(
    training: TrainingSet, rows: Rows, targets: Floats, bounds: Floats, betas: Floats
) -> Floats:
    """Each feature's Σw² over the problems. The fits start from `betas`, and improve them."""
    squares = np.zeros(rows.n_features)
    for target, beta in zip(targets, betas, strict=True):
        squares += tall_svm.solve(rows, target, bounds, beta, training.checkpoint)[0] ** 2
    return squares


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
