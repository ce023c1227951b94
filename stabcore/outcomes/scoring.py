"""How a linear model's output becomes a prediction, and how predictions are judged."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints

# Held-out predictions may be no better than chance, and the model must not be turned upside down.
LEAST_SLOPE = 0.05


@dataclass(frozen=True)
class Score:
    """A measure of how well predictions fit the outcome. Higher is better."""

    name: str
    title: str
    bounds: tuple[float, float] = (0, 1)
    chance: float = 0.5


@dataclass(frozen=True, eq=False)
class Within:
    """Which of some samples may be compared, so that a batch or a shared subject earns nothing."""

    cells: Ints
    subjects: Ints
    has_cells: bool
    """Whether the study has several, even if these samples are all of one."""

    @property
    def pairs(self) -> Flags:
        """Samples × samples: those of one batch and cohort, from two subjects."""
        same_cell: Flags = self.cells[:, None] == self.cells
        return same_cell & np.not_equal.outer(self.subjects, self.subjects)


class Scoring(ABC):
    """For the outcomes of some samples."""

    @property
    def column_names(self) -> list[str]:
        """What the columns of predictions stand for. Empty where there is one column."""
        return []

    @property
    @abstractmethod
    def targets(self) -> Floats:
        """Samples × columns, whose least-squares fit is about a model's linear predictors."""

    @abstractmethod
    def predictions(self, linear: Floats) -> Floats:
        """From the linear predictors of a model fitted on these samples, … × columns."""

    @abstractmethod
    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        """A model's (intercept, then features) × columns as a signature publishes them.

        `predictions` are what such models said of the held-out samples `tested`.
        """

    @staticmethod
    @abstractmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        """From a signature's linear predictors, samples × columns, to each prediction's fields."""

    @abstractmethod
    def assess(self, predictions: Floats) -> Floats:
        """From lists × samples × columns of predictions to lists × scores; NaN if undefined."""

    @abstractmethod
    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        """The outcome's `performance` on some samples, as a numerator and a denominator to sum.

        `predictions` is lists × rows × columns and `weights` is draws × rows. The numerator is
        draws × lists × parts, and the performance is the mean of the parts' ratios.
        """
