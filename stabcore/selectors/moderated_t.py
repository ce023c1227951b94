"""The moderated t and F of limma."""

from typing import ClassVar, Literal, Self

import numpy as np

from stabcore.data.assay import MANY_FEATURES
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.moderation import fit_prior, trend_basis
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.selectors.f_statistic import relevance


class ModeratedT(Selector):
    """The absolute t, or the F, with each variance shrunk towards that of the other features."""

    method: Literal["moderated_t"] = "moderated_t"
    trend: bool | None = None
    """Whether the prior variance follows the features' means; by default for counts."""

    outcomes: ClassVar[tuple[str, ...]] = ("classes", "continuous")
    citation: ClassVar[str] = "Smyth 2004"
    growth: ClassVar[float] = 1

    def settle(self, shape: JobShape) -> Self:
        return self.model_copy(update={"trend": shape.counts}) if self.trend is None else self

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        return super().seconds(shape, n_bags) + 3e-4 + 4e-8 * n_bags * shape.n_features

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        """The plain F and the total sum of squares give both parts of that sum."""
        plain, totals = relevance(training, bags)
        n_contrasts = bags.outcome.n_contrasts
        sizes = bags.counts.sum(axis=1, keepdims=True)
        ratios = plain * n_contrasts / np.maximum(sizes - n_contrasts - 1, 1)
        # Back on the features' own scale, where their variances are comparable.
        errors = totals * (training.ranges / training.ranges.max()) ** 2 / (1 + ratios)
        freedom = np.maximum(
            sizes - training.n_samples + training.adjustment.freedom - n_contrasts, 1
        )
        variances = errors / freedom
        if training.n_features >= MANY_FEATURES:
            trend = training.shared("trend", lambda: _trend(training)) if self.trend else None
            weight, priors = fit_prior(variances, freedom, trend)
            variances = (weight * priors + errors) / (weight + freedom)
        moderated: Floats = ratios * errors / n_contrasts / np.maximum(variances, 1e-300)
        return np.sqrt(moderated) if n_contrasts == 1 else moderated


def _trend(training: TrainingSet) -> Floats:
    means = training.combine(np.full((1, training.n_samples), 1 / training.n_samples))[0]
    return trend_basis(training.origins + training.ranges * means)
