"""One-way ANOVA."""

from typing import Any, ClassVar, Literal

import numpy as np

from stabcore.kernels.arrays import Floats, spans
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import Selector

MOST_KEPT = 1 << 20


class FStatistic(Selector):
    """The one-way ANOVA F of each feature, or the F of its regression on a response."""

    method: Literal["f_statistic"] = "f_statistic"

    outcomes: ClassVar[tuple[str, ...]] = ("classes", "continuous")
    citation: ClassVar[str] = "Fisher 1925"
    growth: ClassVar[float] = 1

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        return relevance(training, bags)[0]


def relevance(training: TrainingSet, bags: Bags) -> tuple[Floats, Floats]:
    """The outcome's one-feature statistic, and each feature's sum of squares about its mean.

    Both are fresh arrays of bags × features. Several selectors start from them in turn, so the
    last ones are kept, unless they are of many bags and large.
    """
    if len(bags) > 1 and len(bags) * training.n_features > MOST_KEPT:
        return _relevance(training, bags)
    kept: list[Any] = training.shared("relevance", list)
    if not (
        kept and kept[0].outcome is bags.outcome and np.array_equal(kept[0].counts, bags.counts)
    ):
        kept[:] = bags, *_relevance(training, bags)
    return kept[1].copy(), kept[2].copy()


def _relevance(training: TrainingSet, bags: Bags) -> tuple[Floats, Floats]:
    scores, spreads = (np.empty((len(bags), training.n_features)) for _ in range(2))
    statistic = bags.outcome.relevance(bags.counts)
    breadth = len(bags) * bags.n_classes + (0 if training.is_sparse else training.n_samples)
    for span in spans(training.n_features, breadth):
        chunk = training.chunk(span)
        squared = chunk if training.binary else chunk**2
        scores[:, span], spreads[:, span] = statistic(chunk, squared)
    return scores, spreads
