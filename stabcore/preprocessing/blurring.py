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
