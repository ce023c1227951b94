"""How large each feature's weight is expected to be, from its own evidence and its spread."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.data.assay import MANY_FEATURES
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.reference.shrinkage import posterior_moments
from stabcore.sampling.training import TrainingSet

# A feature that varies more than most is more often real, and measured well. The bounds keep one
# from being ruled in or out by that alone. One under this share of the median is in other units.
SPREAD_BOUNDS, OTHER_UNITS = (0.5, 4), 0.1
# The reference is fitted on as many features as keep samples² × features near this, and no fewer.
MULTIPLICATIONS, FEWEST_FEATURES = 2e7, 400


@dataclass(frozen=True, eq=False)
class Prior:
    """An entry for each feature of a training set."""

    spreads: Floats
    """Its standard deviation, over the median one of its block."""
    sizes: Floats
    """The absolute z-score of its correlation with the outcome; of several, the largest."""
    squares: Floats
    """The posterior mean square of its z-score's true value."""
    promise: Floats
    """The mean of `squares` in its block, over that of the most promising block."""
    n_samples: int

    @classmethod
    def of(cls, training: TrainingSet, targets: Floats, counts: Floats) -> Self:
        """For a bag that holds each sample `counts` times. `targets` is samples × columns."""
        if not np.array_equal(counts, training.counted):
            return cls._found(training, targets, counts)
        # A list's model asks for the same one as its selector.
        key = "prior", targets.tobytes()
        return training.shared(key, lambda: cls._found(training, targets, counts))

    @classmethod
    def _found(cls, training: TrainingSet, targets: Floats, counts: Floats) -> Self:
        n, weights = counts.sum(), counts / counts.sum()
        _, (scales,) = training.moments(weights[None])
        centred = targets - weights @ targets
        centred /= np.maximum(np.sqrt(weights @ centred**2), 1e-9)
        correlations = training.combine(np.ascontiguousarray(weights * centred.T)) * scales
        freedom = max(1, n - training.n_samples + training.adjustment.freedom - 1)
        sizes = np.sqrt(-freedom * np.log1p(-np.minimum(correlations**2, 0.999)))
        spreads = training.ranges / np.where(scales > 0, scales, np.inf)
        squares, promise = np.empty((2, training.n_features))
        for block in np.flatnonzero(np.bincount(training.blocks)):
            own = training.blocks == block
            squares[own] = posterior_moments(sizes[:, own])[1].mean(axis=0)
            spreads[own], promise[own] = _relative(spreads[own]), squares[own].mean()
        return cls(spreads, sizes.max(axis=0), squares, promise / promise.max(), int(n))

    @property
    def variances(self) -> Floats:
        """The mean of three beliefs: that a block's features count alike, that each counts by its
        evidence, and that only the strongest count. None of the three is right for all data."""
        relative = self.squares / self.squares.max()
        beliefs = self.spreads * np.array([self.promise, relative, relative**2 * relative])
        return np.asarray((beliefs / beliefs.sum(axis=1, keepdims=True)).mean(axis=0))

    def only(self, kept: Flags) -> Self:
        """With no weight for the other features."""
        return replace(self, squares=self.squares * kept, promise=self.promise * kept)

    def likeliest(self, at_least: int = 0) -> Ints:
        """The features to fit the reference on, in their own order."""
        return highest(self.squares * self.spreads, max(at_least, n_fitted(self.n_samples)))


def _relative(spreads: Floats) -> Floats:
    """A few features are seldom of one kind, and then their spreads say nothing."""
    if len(spreads) < MANY_FEATURES:
        return np.ones(len(spreads))
    ratios = spreads / (np.median(spreads) or 1)
    return np.where(ratios < OTHER_UNITS, 1, np.clip(ratios, *SPREAD_BOUNDS))


def n_fitted(n_samples: int) -> int:
    return max(FEWEST_FEATURES, int(MULTIPLICATIONS / n_samples**2))


def highest(merits: Floats, count: int) -> Ints:
    """The places of the highest, in their own order. Of equals, the first are taken."""
    if count >= len(merits):
        return np.arange(len(merits))
    merits = merits.astype(np.float32)  # Equal on paper is then equal here.
    places = np.flatnonzero(merits >= np.partition(merits, -count)[-count])
    return np.sort(places[np.argsort(-merits[places], kind="stable")[:count]])
