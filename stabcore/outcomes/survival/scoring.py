"""Predictions of survival: one column, the log of the relative hazard."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.kernels.likelihood import Likelihood
from stabcore.outcomes import cox
from stabcore.outcomes.scoring import LEAST_SLOPE, Score, Scoring, Within

C_INDEX = Score("c_index", "C-index")


@dataclass(frozen=True, eq=False)
class RiskScoring(Scoring):
    times: Floats
    events: Flags
    likelihood: Likelihood

    @property
    def targets(self) -> Floats:
        """The martingale residuals, over their variance."""
        residuals = cox.NullModel(self.likelihood, np.empty((len(self.times), 0))).residuals
        return np.asarray(residuals[:, None] / (self.events.mean() or 1))

    def predictions(self, linear: Floats) -> Floats:
        return linear

    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        """Scaled by the Cox coefficient of the held-out risks."""
        _, (slope,) = cox.NullModel(tested.likelihood, predictions[:, :0]).test(predictions)
        return np.vstack([np.zeros(1), max(slope, LEAST_SLOPE) * coefficients[1:]])

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        risks = ("lower risk", "higher risk")
        return [{"score": each, "predicted": risks[each > 0]} for each in linear[:, 0].tolist()]

    def assess(self, predictions: Floats) -> Floats:
        """Harrell's C, as R's survival package counts it."""
        risks = np.ascontiguousarray(predictions[:, :, 0].round(10))
        return cox.concordance(self.times, self.events, risks)[:, None]

    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        times, events = self.times[rows], self.events[rows]
        outlived = (times[:, None] < times) | ((times[:, None] == times) & ~events)
        comparable = (outlived & within.pairs)[events].astype(np.float64)
        risks = predictions[:, :, 0].round(10)
        concordant = (1 + np.sign(risks[:, events, None] - risks[:, None, :])) / 2 * comparable
        pairs = [
            np.vecdot(weights[:, events] @ each, weights) for each in (comparable, *concordant)
        ]
        return np.array(pairs)[1:].T[:, :, None], pairs[0][:, None, None]
