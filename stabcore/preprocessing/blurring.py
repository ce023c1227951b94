"""Figures near the extremes of some samples, without any one sample's value."""

import numpy as np

from stabcore.data.design import FEWEST_DESCRIBED
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import means_of


def blurred(figures: Floats, values: Floats) -> Floats:
    """A figure for each column of samples × columns, moved to a whole number of half standard
    deviations from that column's mean. One that enough samples share stays as it is."""
    means = means_of(values)
    steps = np.sqrt(means_of((values - means) ** 2)) / 2
    stays = (steps == 0) | ((values == figures).sum(axis=0) >= FEWEST_DESCRIBED)
    rounded = means + steps * np.round((figures - means) / np.where(stays, 1, steps))
    return np.where(stays, figures, rounded)


def coarse(figures: Floats, deviations: Floats | float, n_samples: int) -> Floats:
    """Means, rounded so that one with and one without an extreme sample do not give that sample.

    A step is a power of two, and the whole of what a sample at four deviations would add.
    """
    steps = np.exp2(np.ceil(np.log2(np.maximum(4 * np.asarray(deviations) / n_samples, 1e-12))))
    return np.asarray(steps * np.round(figures / steps))
