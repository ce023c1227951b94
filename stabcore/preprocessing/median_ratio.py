"""Divide each sample by its median ratio to a reference profile (Anders and Huber 2010)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.data.outline import STRAY_NEGATIVES
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.normalization import Normalization, usable

# The reference holds the features that are detected most often: all that tie with this many.
LEAST_FEATURES = 20


@dataclass(frozen=True, eq=False)
class MedianRatio(Normalization):
    reference: Floats
    """Geometric means. 0 for features that go missing, as they would in just the weak samples."""

    name = "median_ratio"

    @classmethod
    def fit(cls, data: DataView, rows: Ints, among: Ints | None = None) -> Self:
        seen, logs = np.zeros((2, len(data.features)))
        for chunk in data.whole(rows):
            present = chunk > 0
            seen += present.sum(axis=0)
            logs += np.log(np.where(present, chunk, 1)).sum(axis=0)
        logs /= np.maximum(seen, 1)
        if among is not None:
            seen[np.setdiff1d(np.arange(len(seen)), among)] = 0
        enough = max(1, np.sort(seen)[-LEAST_FEATURES:][0])
        return cls(np.where(seen >= enough, np.exp(logs), 0))

    @property
    def most_negative(self) -> float:
        return STRAY_NEGATIVES

    def for_inputs(self, data: DataView, inputs: Ints) -> Self:
        return type(self)(self.reference[inputs])

    def factors_of(self, samples: Floats) -> Floats:
        used = self.reference > 0
        if not used.any():
            return np.ones(len(samples))
        # What was not detected sorts first, and the median is taken of the rest.
        ratios = np.sort(samples[:, used] / self.reference[used], axis=1)
        n_zeros, each, last = (ratios <= 0).sum(axis=1), np.arange(len(ratios)), used.sum() - 1
        lower = ratios[each, (n_zeros + last) // 2]
        upper = ratios[each, np.minimum((n_zeros + last + 1) // 2, last)]
        return 1 / usable(np.sqrt(lower) * np.sqrt(upper))
