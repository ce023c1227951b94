"""Whether the samples differ in the amount that was loaded, which moves all features alike."""

import numpy as np
from scipy.special import chdtri

from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import Adjustment

# Under a common offset, the features' slopes on it differ by no more than this and their errors.
SLOPES_APART = 0.15
# To normalise needlessly costs little, so a hint that the levels go with the outcome is enough.
HINT = 0.1


def loading_follows_outcome(logs: Floats, samples: Samples, is_raw: bool) -> bool:
    """Whether it would pass for a signal in these samples × features.

    Raw values always carry their loading, so there it is enough that the outcomes differ by one
    factor in all features. Other values must show it within the outcomes.
    """
    levels, design = sample_levels(logs)[:, None], Adjustment.of(samples.design.matrix)
    outcome = samples.outcome.contrast(Adjustment.of(levels[:, :0])).directions
    if Adjustment.of(levels[:, :0]).p_value_of(design.residuals(levels), outcome) > HINT:
        return False
    means = np.nan_to_num(logs).sum(axis=0) / np.maximum(np.isfinite(logs).sum(axis=0), 1)
    filled = np.where(np.isnan(logs), means + levels, logs)
    within = Adjustment.of(np.column_stack([samples.design.matrix, outcome]))
    if has_loading(within.residuals(filled) + means):
        return True
    offsets = (design.residuals(levels) - within.residuals(levels))[:, 0]
    return is_raw and _share_a_slope(design.residuals(filled - levels), offsets)


def sample_levels(values: Floats) -> Floats:
    """How far each row of samples × features lies above the features' medians, as a median."""
    return medians((values - medians(values)).T)


def has_loading(values: Floats) -> bool:
    """Whether complete samples × features are logarithms that share an offset in each sample.

    Such features differ in level, and rise by 1 with the offset that the other features show.
    """
    values = values[:, np.ptp(values, axis=0) > 1e-9]
    if min(len(values) - 3, values.shape[1] // 20) < 1 or not 1.5 < np.ptp(values) < 100:
        return False
    if values.mean(axis=0).std() < np.median(values.std(axis=0)):
        return False
    own, other = values[:, ::2], sample_levels(values[:, 1::2])
    return _share_a_slope(own, other - other.mean(), least=0.6)


def _share_a_slope(values: Floats, offsets: Floats, least: float = -np.inf) -> bool:
    """A factor of the biology moves some features much and others not at all."""
    if not offsets.any():
        return False
    slopes = offsets @ values / (offsets @ offsets)
    errors = (values - np.outer(offsets, slopes)).var(axis=0) / (offsets @ offsets)
    scatter = np.median((slopes - np.median(slopes)) ** 2 / (errors + SLOPES_APART**2))
    return bool(np.median(slopes) > least and scatter < 2 * chdtri(1, 0.5))


def medians(values: Floats) -> Floats:
    """Of what is present in each column, and 0 where nothing is."""
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])
    present = (~np.isnan(ordered)).sum(axis=0)
    lower, upper = ordered[(present - 1) // 2, columns], ordered[present // 2, columns]
    return np.asarray(np.nan_to_num((lower + upper) / 2))
