"""Predictions of survival: one column, the log of the relative hazard."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from stabcore.base.errors import InputError
from stabcore.base.model import Notice
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.kernels.likelihood import Likelihood
from stabcore.outcomes import cox
from stabcore.outcomes.scoring import (
    LEAST_SLOPE,
    Event,
    Score,
    Scoring,
    Within,
    Z,
    effective_size,
    wilson,
)

C_INDEX = Score("c_index", "C-index")
FEWEST_EVENTS = 10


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

    def slope(self, predictions: Floats) -> float:
        """Their Cox coefficient."""
        if not self.events.any() or not np.ptp(predictions):
            return np.nan
        fits = cox.NullModel(self.likelihood, predictions[:, :0]).test(
            predictions / predictions.std()
        )
        return float(fits.coefficients[0] / predictions.std())

    def observed(self, event: Event, weights: Floats) -> tuple[float, float, float]:
        """By Kaplan and Meier, with Wilson's interval at the size of Greenwood's formula."""
        deaths, at_risk = self._by_time(
            np.where(self.events, weights, 0), weights, float(event or 0)
        )
        risk, size = 1 - float(np.prod(1 - deaths / at_risk)), effective_size(weights)
        if risk < 1 - 1e-9 and self.times[weights > 0].max() < float(event or 0):
            return np.nan, np.nan, np.nan
        if 1e-9 < risk < 1 - 1e-9:
            size = risk / (1 - risk) / float((deaths / (at_risk * (at_risk - deaths))).sum())
        return wilson(risk, size)

    def check_question(self, positive: str | None, horizon: float | None) -> None:
        super().check_question(positive, None)
        first, last = self.times[self.events].min(), self.times.max()
        if horizon and not first <= horizon <= last:
            message = (
                f"The `horizon` must lie between the first event, at {first:g}, and the end of "
                f"follow-up, at {last:g}. It is in the units of the times."
            )
            raise InputError("invalid-field", message, pointer="/horizon")

    def baseline_hazard(self, scores: Floats, horizon: float) -> float:
        """Breslow's."""
        deaths, at_risk = self._by_time(self.events.astype(np.float64), np.exp(scores), horizon)
        return float((deaths / at_risk).sum())

    def doubts(self, predictions: Floats) -> list[Notice]:
        """Whether Schoenfeld's residuals have a trend in the rank of time."""
        if np.isnan(slope := self.slope(predictions)) or self.events.sum() < FEWEST_EVENTS:
            return []
        scores, order = predictions[:, 0], self.likelihood.order
        hazards, died = np.exp(slope * scores[order]), self.events[order]
        total, first, second = (
            np.cumsum(hazards * scores[order] ** power)[self.likelihood.ends][died]
            for power in range(3)
        )
        variances = second / total - (first / total) ** 2
        ranks = np.searchsorted(np.sort(self.times[self.events]), self.times[order][died]) * 1.0
        ranks -= np.average(ranks, weights=variances + 1e-300)
        z = ranks @ (scores[order][died] - first / total) / np.sqrt(ranks**2 @ variances + 1e-300)
        if abs(z) < Z:
            return []
        message = (
            f"The score's hazard ratio {'grows' if z * slope > 0 else 'fades'} with time "
            f"(p = {2 * ndtr(-abs(z)):.2g}), so the hazards are not proportional. It is an average "
            "over the follow-up, and a risk at one time needs its calibration checked."
        )
        return [Notice(code="hazards_not_proportional", message=message)]

    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        slope = np.fmax(tested.slope(predictions), LEAST_SLOPE)
        return np.vstack([np.zeros(1), slope * coefficients[1:]])

    def _by_time(self, deaths: Floats, sizes: Floats, horizon: float) -> tuple[Floats, Floats]:
        """At each time of an event up to the horizon: their sum, and the sizes still at risk."""
        times, places = np.unique(self.times, return_inverse=True)
        died, at_risk = np.bincount(places, deaths), np.bincount(places, sizes)[::-1].cumsum()[::-1]
        counted = (died > 0) & (times <= horizon)
        return np.asarray(died[counted], float), at_risk[counted]

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        risks = ("lower risk", "higher risk")
        return [{"score": each, "predicted": risks[each > 0]} for each in linear[:, 0].tolist()]

    def assess(self, predictions: Floats, cells: Ints | None = None) -> Floats:
        """Harrell's C, as R's survival package counts it."""
        risks = np.ascontiguousarray(predictions[:, :, 0].round(10))
        return cox.concordance(self.times, self.events, risks)[:, None]

    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        times, events = self.times[rows], self.events[rows]

        def outlived(own: Ints) -> Flags:
            return np.asarray((times[own, None] < times) | ((times[own, None] == times) & ~events))

        sides = np.flatnonzero(events), np.arange(len(rows))
        wins, pairs = within.tally(predictions[:, :, 0].round(10), weights, *sides, outlived)
        return wins[:, :, None], pairs[:, :, None]
