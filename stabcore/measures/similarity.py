"""How alike two features are, for the measures that credit a close substitute."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from stabcore.arrays import Floats, Ints
from stabcore.preprocessing import Cohort


class Similarity(ABC):
    @abstractmethod
    def between(self, first: Ints, second: Ints) -> Floats:
        """From 0 to 1, and 1 for a feature with itself."""


class Correlations(Similarity):
    """Absolute correlations over all samples."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort = cohort
        self._directions = lru_cache(maxsize=256)(lambda key: cohort.directions(np.array(key)))

    def between(self, first: Ints, second: Ints) -> Floats:
        left, right = (self._directions(tuple(part.tolist())) for part in (first, second))
        return np.where(first[:, None] == second, 1.0, np.minimum(np.abs(left @ right.T), 1))
