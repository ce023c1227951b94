"""Pool one feature's effects in several cohorts (DerSimonian and Laird 1986)."""

import numpy as np
from scipy.special import chdtrc

from stabcore.base.cohorts import PooledEffect
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.scoring import Z


def pooled(feature: str, intervals: Floats, is_ratio: bool) -> PooledEffect | None:
    """`intervals` is cohorts × (effect, low, high). None with fewer than two cohorts to pool."""
    with np.errstate(divide="ignore"):
        own = np.log(intervals) if is_ratio else intervals
    own = own[np.isfinite(own).all(axis=1) & (own[:, 2] > own[:, 1])]
    if (freedom := len(own) - 1) < 1:
        return None
    effects, variances = own[:, 0], ((own[:, 2] - own[:, 1]) / (2 * Z)) ** 2
    fixed = 1 / variances
    q = fixed @ (effects - np.average(effects, weights=fixed)) ** 2
    between = max(q - freedom, 0) / (fixed.sum() - fixed @ fixed / fixed.sum())
    weights = 1 / (variances + between)
    ends = np.average(effects, weights=weights) + np.array([0, -Z, Z]) / np.sqrt(weights.sum())
    effect, low, high = np.exp(ends) if is_ratio else ends
    return PooledEffect(
        feature=feature,
        effect=effect,
        low=low,
        high=high,
        n_cohorts=len(own),
        tau=np.sqrt(between),
        i_squared=1 - freedom / max(q, freedom),
        heterogeneity_p_value=chdtrc(freedom, q),
    )
