"""The features that reproduce a model of all features."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, dense
from stabcore.outcomes import OUTCOMES
from stabcore.preprocessing.scaling import standardize
from stabcore.reference.model import Reference, Regressors
from stabcore.reference.prior import Prior, n_fitted
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Picker
from stabcore.selectors.identical import share_best


class Panel(Picker):
    """Pick the features that reproduce a reference model of all features, not the noisy outcome."""

    method: Literal["panel"] = "panel"

    outcomes: ClassVar[tuple[str, ...]] = tuple(OUTCOMES)
    citation: ClassVar[str] = "Piironen, Paasiniemi and Vehtari 2020"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        depth, targets = self.n_picks(training.n_features), training.targets(bags.outcome)
        scores = np.zeros((len(bags), training.n_features))
        for counts, row in zip(bags.counts * training.counted, scores, strict=True):
            training.checkpoint()
            prior = Prior.of(training, targets, counts)
            features = prior.likeliest(at_least=depth)
            samples = np.repeat(np.arange(len(counts)), counts.astype(np.int64))
            is_whole, find = (counts == 1).all(), partial(_inputs, training, features, samples)
            # With all features, every shuffle has the same.
            is_shared = is_whole and len(features) == training.n_features
            inputs = training.shared(Regressors, find) if is_shared else find()
            reference = Reference.of(inputs, targets[samples], prior, features)
            row[features[reference.forward_selection(depth)]] = depth - np.arange(depth)
            if is_whole:
                fitted_duals(training, targets)[features.tobytes()] = reference.duals
        return share_best(training, scores)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        n, width = shape.n_samples, _width(shape)
        fitting = n * width * (1.5e-8 + 1e-10 * min(n, width)) + 4e-10 * min(n, width) ** 3
        scanning = 1e-9 * shape.n_values + 1e-7 * shape.n_features * shape.n_columns
        return n_bags * (2e-3 + fitting + scanning)

    def working_bytes(self, shape: JobShape) -> int:
        return 40 * shape.n_samples * (_width(shape) + 10 * shape.n_columns) + 80 * shape.n_features


def fitted_duals(training: TrainingSet, targets: Floats) -> dict[bytes, Floats]:
    """Of the references that `panel` has fitted to this set, by their features in order. A list's
    model needs the same one."""
    return training.shared(("duals", targets.tobytes()), dict)


def _inputs(training: TrainingSet, features: Ints, samples: Ints) -> Regressors:
    values = dense(training.columns[features])
    if not np.array_equal(samples, np.arange(training.n_samples)):
        values = values.take(samples, axis=1)
    standardize(values)
    return Regressors.of(values)


def _width(shape: JobShape) -> int:
    return min(shape.n_features, n_fitted(shape.n_samples))
