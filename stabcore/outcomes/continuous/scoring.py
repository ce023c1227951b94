"""Predictions of a response: one column, in its own units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.scoring import Score, Scoring

R2 = Score("r2", "R²", (-np.inf, 1), chance=0)


@dataclass(frozen=True, eq=False)
class ResponseScoring(Scoring):
    response: Floats

    def predictions(self, linear: Floats) -> Floats:
        return np.asarray(self.response.mean() + self.response.std() * linear)

    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        scaled: Floats = coefficients * self.response.std()
        scaled[0] += self.response.mean()
        return scaled

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        return [{"score": value, "predicted": value} for value in linear[:, 0].tolist()]

    def assess(self, predictions: Floats) -> Floats:
        if len(self.response) < 2 or not np.ptp(self.response):
            return np.full((len(predictions), 1), np.nan)
        errors = ((predictions - self.response[:, None]) ** 2).mean(axis=1)
        return np.asarray(1 - errors / self.response.var())

    def tally(self, rows: Ints, predictions: Floats, weights: Floats) -> tuple[Floats, Floats]:
        truth = self.response[rows]
        total = weights @ (truth - self.response.mean()) ** 2
        errors = weights @ ((predictions[:, :, 0] - truth) ** 2).T
        return (total[:, None] - errors)[:, :, None], total[:, None, None]
