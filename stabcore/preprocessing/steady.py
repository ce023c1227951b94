"""Normalise on a few steady features, by their mean, as the median of so few is noisy."""

from dataclasses import dataclass

import numpy as np

from stabcore.data.loading import medians
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import means_of
from stabcore.preprocessing.median_ratio import MedianRatio
from stabcore.preprocessing.median_shift import MedianShift

# In doublings from the median, so that one failed feature does little harm.
FARTHEST = 1


@dataclass(frozen=True, eq=False)
class SteadyRatio(MedianRatio):
    name = "steady_ratio"

    def factors_of(self, samples: Floats) -> Floats:
        used = self.reference > 0
        ratios = samples[:, used] / self.reference[used]
        return np.asarray(2 ** -_tamed_means(np.log2(np.where(ratios > 0, ratios, np.nan)).T))


@dataclass(frozen=True, eq=False)
class SteadyShift(MedianShift):
    name = "steady_shift"

    def shifts_of(self, differences: Floats) -> Floats:
        return _tamed_means(differences)


def _tamed_means(logs: Floats) -> Floats:
    """Of each column."""
    middles = medians(logs)
    return means_of(np.clip(logs, middles - FARTHEST, middles + FARTHEST))
