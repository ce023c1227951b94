"""Predictions of a response: one column, in its own units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.scoring import Event, Score, Scoring, Within, Z, effective_size

R2 = Score("r2", "R²", (-np.inf, 1), chance=0, has_fixed_chance=False)


@dataclass(frozen=True, eq=False)
class ResponseScoring(Scoring):
    response: Floats

    @property
    def targets(self) -> Floats:
        return np.asarray((self.response - self.response.mean()) / (self.response.std() or 1))[
            :, None
        ]

    def predictions(self, linear: Floats) -> Floats:
        return np.asarray(self.response.mean() + self.response.std() * linear)

    def linear(self, predictions: Floats) -> Floats:
        return np.asarray((predictions - self.response.mean()) / (self.response.std() or 1))

    def slope(self, predictions: Floats) -> float:
        centred = predictions[:, 0] - predictions.mean()
        return float(centred @ self.response / (centred @ centred or np.nan))

    def observed(self, event: Event, weights: Floats) -> tuple[float, float, float]:
        mean, n = float(np.average(self.response, weights=weights)), effective_size(weights)
        variance = np.average((self.response - mean) ** 2, weights=weights)
        margin = float(Z * np.sqrt(variance / max(1, n - 1)))
        return mean, mean - margin, mean + margin

    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        scaled: Floats = coefficients * self.response.std()
        scaled[0] += self.response.mean()
        return scaled

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        return [{"score": value, "predicted": value} for value in linear[:, 0].tolist()]

    def assess(self, predictions: Floats, cells: Ints | None = None) -> Floats:
        if len(self.response) < 2 or not np.ptp(self.response):
            return np.full((len(predictions), 1), np.nan)
        errors = ((predictions - self.response[:, None]) ** 2).mean(axis=1)
        return np.asarray(1 - errors / self.response.var())

    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        """Where there are batches, each one's mean is taken from the truth and the errors."""
        truth, missed = self.response[rows], predictions[:, :, 0] - self.response[rows]
        if within.has_cells:
            cells = Adjustment.of(np.empty((len(rows), 0)), within.cells)
            truth, missed = cells.residuals(truth), cells.residuals(missed.T).T
        else:
            truth = truth - self.response.mean()
        total = weights @ truth**2
        return (total[:, None] - weights @ (missed**2).T)[:, :, None], total[:, None, None]
