"""The score test of a Cox model."""

from typing import ClassVar, Literal

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.selectors.f_statistic import relevance


class CoxScore(Selector):
    """The absolute score statistic of a one-feature Cox model, with Breslow's ties."""

    method: Literal["cox_score"] = "cox_score"

    outcomes: ClassVar[tuple[str, ...]] = ("survival",)
    citation: ClassVar[str] = "Cox 1972"
    growth: ClassVar[float] = 1

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        return np.sqrt(relevance(training, bags)[0])

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        return 3e-10 * (6 + n_bags) * shape.n_samples * shape.n_features
