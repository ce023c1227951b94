"""What a feature is tested for: the part of an outcome that the design leaves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import Adjustment

# An estimate, and the ends of its 95% interval, in standard errors.
INTERVAL = np.array([[0], [-1.959964], [1.959964]])

Effects = dict[str, NDArray[Any]]
"""Arrays with a row a feature, named after the fields of a record. `higher_in` and `stands_apart`
are positions in `Contrast.sides`. `sign` gives the linear test a direction, and `unit_error` is the
effect's standard error where the residuals' spread is 1. The effect is the slope between two points
of the outcome, which lie `above` and `below` its mean. A contrast with a test of its own gives
`statistic`, `p_value`, `standard_error`, `low` and `high` instead."""


@dataclass(frozen=True, eq=False)
class Contrast(ABC):
    adjustment: Adjustment

    @property
    @abstractmethod
    def columns(self) -> Floats:
        """Samples × columns. A feature bears on the outcome if it correlates with these."""

    @property
    @abstractmethod
    def sides(self) -> list[str]:
        """Where a feature can be higher."""

    @abstractmethod
    def effects(self, values: Floats, sides: Ints | None = None) -> Effects:
        """From samples × features to each feature's effect, beyond the adjustment.

        `sides` fixes the class that each effect is about.
        """

    @abstractmethod
    def intervals(self, values: Floats, sides: Ints) -> Floats:
        """3 × features: the standardised effect and its 95% interval; NaN where there is none.

        Where the effect is about one of `sides`, it is about the one given for the feature.
        """

    @abstractmethod
    def detectable(self, correlation: float) -> str:
        """The size of effect at which a feature correlates this much with the outcome, in words."""

    @cached_property
    def directions(self) -> Floats:
        """Samples × rank, orthonormal: what the adjustment leaves of `columns`. Maybe nothing."""
        return self.adjustment.directions(self.columns)

    @property
    def rank(self) -> int:
        return int(self.directions.shape[1])

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a feature's residuals."""
        return self.adjustment.freedom - self.rank

    @property
    def share_left(self) -> float:
        """How much of the outcome's variation the adjustment leaves to learn from."""
        left = self.adjustment.residuals(self.columns)
        return float(left.var(axis=0).sum() / self.columns.var(axis=0).sum())
