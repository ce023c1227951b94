"""Smyth's (2004) prior for the features' variances, as limma's `eBayes` fits it."""

import numpy as np
from scipy.special import digamma, zeta

from stabcore.kernels.arrays import Floats

# Stands in for infinitely many degrees of freedom.
CERTAIN = 1e12


def fit_prior(variances: Floats, freedom: Floats, trend: Floats | None) -> tuple[Floats, Floats]:
    """The prior's degrees of freedom (rows × 1), and its variance for each feature.

    `variances` is rows × features, each row with its own `freedom` (rows × 1). `trend` is a
    `trend_basis`, or None for one prior variance.
    """
    middles = np.median(variances, axis=1, keepdims=True)
    floored = np.maximum(variances, 1e-5 * np.where(middles > 0, middles, 1))
    logs = np.log(floored) - digamma(freedom / 2) + np.log(freedom / 2)
    expected = logs.mean(axis=1, keepdims=True) if trend is None else logs @ trend @ trend.T
    left = logs.shape[1] - (1 if trend is None else trend.shape[1])
    if left < 1:
        return np.zeros_like(freedom), floored
    excess = ((logs - expected) ** 2).sum(axis=1, keepdims=True) / left - zeta(2, freedom / 2)
    half = _inverse_trigamma(np.maximum(excess, 2 / CERTAIN))
    priors = np.exp(expected + digamma(half) - np.log(half))
    if trend is None:
        priors = np.where(excess > 0, priors, floored.mean(axis=1, keepdims=True))
    return 2 * half, priors


def trend_basis(means: Floats) -> Floats:
    """An orthonormal basis, features × up to 4, of natural cubic splines in the features' means."""
    n_knots = 1 + sum(len(means) >= least for least in (3, 6, 30))
    x = (means - means.min()) / (np.ptp(means) or 1)
    knots = np.unique(np.quantile(x, np.linspace(0, 1, n_knots)))
    beyond = np.maximum(x - knots[:-1, None], 0)
    cubes = beyond**2 * beyond / (knots[-1] - knots[:-1, None])
    columns = np.vstack([np.ones(len(x)), x, cubes[:-1] - cubes[-1:]])[:n_knots].T
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, sizes > 1e-10 * sizes[0]]


def _inverse_trigamma(values: Floats) -> Floats:
    """By Newton's method on 1 / trigamma, which is nearly linear."""
    found = 0.5 + 1 / values
    for _ in range(50):
        trigamma = zeta(2, found)
        step = trigamma * (1 - trigamma / values) / (-2 * zeta(3, found))
        found += step
        if (np.abs(step) < 1e-9 * found).all():
            break
    return found
