"""Whether a batch has moved from the study further than any mix of outcomes explains."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from stabcore.analyses.signature.decision import units_of
from stabcore.base.signature import Expected, Signature
from stabcore.data.design import FEWEST_DESCRIBED
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.preprocessing.blurring import coarse

MOST_CORRELATED = 200
# In standard deviations of the features, beyond what sampling and the mix of outcomes explain.
DRIFT = 0.25
# Standard errors that sampling may explain. A few samples get more, as their tails are heavy.
ERRORS, ERRORS_OF_ONE = 3, 8
# Without classes, a batch's mean score may lie this many standard deviations off the study's.
REACH = 1.2


class Movement(NamedTuple):
    """Each is a mean square over the listed features, in their standard deviations."""

    seen: float
    by_chance: float
    allowed: float

    @property
    def is_too_far(self) -> bool:
        return self.seen > self.allowed


def expected_of(samples: Samples, values: Floats, rows: Ints, held_out: Floats) -> Expected:
    """`values` are all samples after the steps, and `held_out` the linear predictors of `rows`."""
    names, units = samples.outcome.scoring.column_names, units_of(samples)
    classes = [samples.outcome.levels == names.index(name) for name in sorted(names)]
    means, spreads = np.zeros((2, len(classes), values.shape[1]))
    centres, within = np.zeros((len(classes), held_out.shape[1])), held_out.copy()
    for at, own in enumerate(classes):
        is_told = len(np.unique(units[own])) >= FEWEST_DESCRIBED
        means[at], spreads[at] = (values[own].mean(0), values[own].std(0)) if is_told else (0, 1)
        if own[rows].any():
            centres[at] = held_out[own[rows]].mean(axis=0)
            within[own[rows]] -= centres[at]
    some = values if values.shape[1] <= MOST_CORRELATED else values[:, :0]
    some = (some - some.mean(axis=0)) / np.maximum(some.std(axis=0), 1e-9)
    return Expected(
        n_subjects=len(np.unique(units)),
        correlations=coarse(some.T @ some / len(some), 1 / 4, len(some)).tolist(),
        class_shares=[own.mean() for own in classes],
        class_means=coarse(means, 1, len(values)).tolist(),
        class_spreads=coarse(spreads, 1 / 4, len(values)).tolist(),
        score_means=centres.tolist(),
        score_covariance=np.atleast_2d(np.cov(within.T)).tolist(),
    )


def correlations_of(signature: Signature) -> Floats:
    known = signature.expected and signature.expected.correlations
    if not known:
        return np.eye(len(signature.features))
    # Their rounding may have left a direction with a variance below 0.
    sizes, axes = np.linalg.eigh(known)
    return np.asarray(axes * np.maximum(sizes, 0) @ axes.T)


def movement_of(signature: Signature, values: Floats, is_measured: Flags) -> Movement:
    """`values` are a batch's listed features after all steps. Those without weight do not count."""
    expected, used = signature.expected, np.any(signature.weights, axis=0) & is_measured
    if not used.any():
        return Movement(0, 0, 0)
    correlations, corners = correlations_of(signature), _corners(signature)[:, used]
    correlations, means = correlations[np.ix_(used, used)], values[:, used].mean(axis=0)
    # The heavy last row makes the shares add up to 1.
    shares, _ = nnls(np.vstack([corners.T, np.full(len(corners), 1e3)]), np.r_[means, 1e3])
    seen = np.mean((means - shares @ corners) ** 2)
    n_samples = max(len(np.unique(values, axis=0)), 1) if signature.visits else len(values)
    variance = 1 / n_samples + (len(corners) / expected.n_subjects if expected else 0.05)
    # What all features share through the outcome is no noise.
    noise = correlations - _between(signature)[np.ix_(used, used)]
    by_chance = variance * max(np.trace(noise), 0) / len(means)
    error = variance * np.sqrt(2 * np.sum(noise**2)) / len(means)
    drift = DRIFT + (expected.leeway if expected else DRIFT)
    errors = ERRORS + ERRORS_OF_ONE / n_samples
    return Movement(float(seen), by_chance, by_chance + errors * error + drift**2)


def _between(signature: Signature) -> Floats:
    """The part of the features' covariance that lies between the classes."""
    expected, k = signature.expected, len(signature.features)
    if not (expected and expected.class_means and expected.correlations):
        return np.zeros((k, k))
    means = np.array(expected.class_means)
    return np.asarray(means.T * expected.class_shares @ means)


def _corners(signature: Signature) -> Floats:
    """The features' means in the most one-sided batches that the study's own source could send."""
    expected, k = signature.expected, len(signature.features)
    if expected and expected.class_means and np.any(expected.class_means, axis=1).all():
        return np.array(expected.class_means)
    weights = np.array(signature.weights)
    along = weights @ correlations_of(signature)
    along *= REACH / np.sqrt(np.maximum((along * weights).sum(axis=1, keepdims=True), 1e-18))
    if not expected and (shifts := signature.training_range.outcome_shifts):
        along = np.sign(along) * np.abs(shifts).max(axis=1)
    return np.vstack([along, -along]).reshape(-1, k)
