"""Predictions of classes: log odds, with a column for each class."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp, softmax

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.ranking import mid_ranks
from stabcore.outcomes.classes.calibration import calibration_slope, platt
from stabcore.outcomes.scoring import Event, Score, Scoring, Within, effective_size, wilson

ACCURACY = Score("accuracy", "accuracy", has_fixed_chance=False)
BALANCED_ACCURACY = Score("balanced_accuracy", "balanced accuracy")
AUC = Score("auc", "AUC")


@dataclass(frozen=True, eq=False)
class ClassScoring(Scoring):
    names: list[str]
    codes: Ints

    @property
    def column_names(self) -> list[str]:
        return self.names

    @property
    def targets(self) -> Floats:
        """As in discriminant analysis, each class's indicator over its share."""
        members = self.codes[:, None] == np.arange(len(self.names))
        scaled = members / np.maximum(members.mean(axis=0), 1e-9)
        return np.asarray(np.diff(scaled) if len(self.names) == 2 else scaled - 1)

    def predictions(self, linear: Floats) -> Floats:
        """Log odds, up to a constant for each sample."""
        if len(self.names) == 2:
            return np.concatenate([-linear, linear], axis=-1) / 2
        top = linear.max(axis=-1, keepdims=True)
        return np.asarray(linear - top - np.log(np.exp(linear - top).sum(axis=-1, keepdims=True)))

    def linear(self, predictions: Floats) -> Floats:
        if len(self.names) == 2:
            return np.diff(predictions)
        return np.asarray(predictions - predictions.mean(axis=-1, keepdims=True))

    def slope(self, predictions: Floats) -> float:
        sizes = np.bincount(self.codes, minlength=len(self.names))
        return calibration_slope(predictions, self.codes) if sizes.all() else np.nan

    def observed(self, event: Event, weights: Floats) -> tuple[float, float, float]:
        share = np.average(self.codes == self.names.index(str(event)), weights=weights)
        return wilson(float(share), effective_size(weights))

    def calibrated(self, coefficients: Floats, tested: Self, predictions: Floats) -> Floats:
        """The columns are in the classes' alphabetical order. Of two, the second is given."""
        slope, intercepts = platt(predictions, tested.codes, np.bincount(self.codes))
        by_class = slope * (
            self.predictions(coefficients) if len(self.names) == 2 else coefficients
        )
        by_class[0] += intercepts
        by_class = by_class[:, np.argsort(self.names)]
        return np.diff(by_class) if len(self.names) == 2 else by_class

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        logits = linear if len(classes) > 2 else np.hstack([np.zeros_like(linear), linear])
        ordered = np.sort(logits, axis=1)
        scores = (
            ordered[:, -1] - logsumexp(ordered[:, :-1], axis=1)
            if len(classes) > 2
            else linear[:, 0]
        )
        return [
            {
                "score": score,
                "predicted": classes[int(np.argmax(shares))],
                "probabilities": dict(zip(classes, shares, strict=True)),
            }
            for score, shares in zip(scores.tolist(), softmax(logits, axis=1).tolist(), strict=True)
        ]

    def assess(self, predictions: Floats, cells: Ints | None = None) -> Floats:
        figures = np.full((len(predictions), 3), np.nan)
        if not len(self.codes):
            return figures
        present = np.unique(self.codes)
        members = self.codes == present[:, None]
        sizes = members.sum(axis=1)
        right = predictions.argmax(axis=2) == self.codes
        figures[:, 0] = right.mean(axis=1)
        weights = 1.0 * members
        if cells is not None and cells.any():
            # Each cell counts the same for every class, so a call by the batch alone earns nothing.
            counts = np.array([np.bincount(cells, each) for each in members])
            least = counts.min(axis=0)
            weights *= (least / np.maximum(counts, 1))[:, cells]
        if weights.any():
            figures[:, 1] = (right @ weights.T / weights.sum(axis=1)).mean(axis=1)
        if len(present) > 1:
            # Mann and Whitney's U, for each class against the rest. Rounding drops tie-breakers.
            support = -predictions[:, :, present].round(8).transpose(0, 2, 1)
            ranks = mid_ranks(np.ascontiguousarray(support).reshape(-1, len(self.codes)))
            rank_sums = (ranks.reshape(support.shape) * members).sum(axis=2)
            wins = rank_sums - sizes * (sizes + 1) / 2
            figures[:, 2] = (wins / (sizes * (len(self.codes) - sizes))).mean(axis=1)
        return figures

    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        """Pairs of a class's sample and another sample, and those in the right order."""
        sides = range(len(self.names)) if len(self.names) > 2 else [1]
        parts = []
        for code in sides:
            inside, support = self.codes[rows] == code, predictions[:, :, code].round(8)
            own, others = np.flatnonzero(inside), np.flatnonzero(~inside)
            parts.append(within.tally(support, weights, own, others))
        wins, pairs = (np.stack(each, axis=2) for each in zip(*parts, strict=True))
        return wins, pairs
