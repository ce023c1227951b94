"""How a linear model's output becomes a prediction, and how predictions are judged."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from stabcore.kernels.arrays import Floats, Ints


@dataclass(frozen=True)
class Score:
    """A measure of how well predictions fit the outcome. Higher is better."""

    name: str
    title: str
    bounds: tuple[float, float] = (0, 1)
    chance: float = 0.5


class Scoring(ABC):
    """For the outcomes of some samples."""

    @property
    def column_names(self) -> list[str]:
        """What the columns of predictions stand for. Empty where there is one column."""
        return []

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
    def tally(self, rows: Ints, predictions: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The outcome's `performance` on some samples, as a numerator and a denominator to sum.

        `predictions` is lists × rows × columns and `weights` is draws × rows. The numerator is
        draws × lists × parts, and the performance is the mean of the parts' ratios.
        """
