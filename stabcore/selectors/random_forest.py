"""The importances of scikit-learn's random forest."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Floats
from stabcore.kernels.likelihood import GAUSSIAN
from stabcore.kernels.randomness import stream
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.selectors.identical import share_best

# A job can be cancelled between this many trees.
TREES_AT_A_TIME = 50


class RandomForest(Selector):
    """Each feature's mean decrease in impurity, in a forest that tries √features at each split."""

    method: Literal["random_forest"] = "random_forest"
    trees: int = Field(default=500, ge=1, le=10_000)
    """Number of trees."""

    outcomes: ClassVar[tuple[str, ...]] = ("classes", "continuous")
    citation: ClassVar[str] = "Breiman 2001"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        # Imported here, as it takes a second that most jobs need not spend.
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        numeric = bags.outcome.likelihood.family == GAUSSIAN
        kind = RandomForestRegressor if numeric else RandomForestClassifier
        values, target = training.columns.T.astype(np.float32), bags.outcome.target(numeric)
        seeds = stream(training.seed, "forest", *training.key).integers(1 << 32, size=len(bags))
        scores = np.empty((len(bags), training.n_features))
        for bag, counts in enumerate(bags.counts):
            rows = np.repeat(np.arange(training.n_samples), counts.astype(np.int64))
            copied = values[rows], target[rows]
            forest = kind(max_features="sqrt", random_state=int(seeds[bag]), warm_start=True)
            for grown in range(0, self.trees, TREES_AT_A_TIME):
                training.checkpoint()
                forest.n_estimators = min(grown + TREES_AT_A_TIME, self.trees)
                forest.fit(*copied)
            scores[bag] = forest.feature_importances_
        return share_best(training, scores)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        n = shape.n_samples
        splitting = 5e-9 * np.sqrt(shape.n_features) * n * np.log2(n) ** 2
        return float(n_bags * self.trees * (1e-3 + splitting))

    def working_bytes(self, shape: JobShape) -> int:
        return int(8 * shape.n_values)
