"""How a linear model's output becomes a prediction, and how predictions are judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.kernels.arrays import Flags, Floats, Ints, spans

# Held-out predictions may be no better than chance, and the model must not be turned upside down.
LEAST_SLOPE = 0.05
Z = 1.959964

Event = str | float | None
"""What a probability is of: a class, or an event by a time. None for a response."""


@dataclass(frozen=True)
class Score:
    """A measure of how well predictions fit the outcome. Higher is better."""

    name: str
    title: str
    bounds: tuple[float, float] = (0, 1)
    chance: float = 0.5
    has_fixed_chance: bool = True
    """Whether predictions that know nothing have the same mean score, whatever they are."""


@dataclass(frozen=True, eq=False)
class Within:
    """Which of some samples may be compared, so that a batch or a shared subject earns nothing."""

    cells: Ints
    subjects: Ints
    has_cells: bool
    """Whether the study has several, even if these samples are all of one."""

    def tally(
        self,
        scores: Floats,
        weights: Floats,
        first: Ints,
        second: Ints,
        leads: Callable[[Ints], Flags] | None = None,
    ) -> tuple[Floats, Floats]:
        """Of the pairs of a `first` and a `second` sample: those in which the first has the higher
        score, draws × lists, and all, draws × 1. A pair is of one batch and cohort, and of two
        subjects. `leads` says which of the second some of the first are set against, if not all.
        """
        found, others = np.zeros((1 + len(scores), len(weights))), weights[:, second]
        # Single precision holds whole weights, and their sums, exactly.
        is_whole = (weights == weights.round()).all() and weights.sum(axis=1).max() < 1 << 22
        precision = np.float32 if is_whole else np.float64
        for own in (first[span] for span in spans(len(first), len(second))):
            pairs = self._pairs(own, second) & (leads(own) if leads else True)
            ours, theirs = scores[:, own, None], scores[:, None, second]
            halves = np.full((len(found), *pairs.shape), 2, np.uint8)
            np.add(ours > theirs, ours >= theirs, out=halves[1:], dtype=np.uint8)
            sums = weights[:, own].astype(precision) @ (halves * pairs).astype(precision)
            found += np.vecdot(sums, others) / 2
        found[1:][np.isnan(scores).any(axis=1)] = np.nan
        return found[1:].T, found[:1].T

    def areas(self, scores: Floats, members: Flags, shares: Floats) -> Floats:
        """The area under the ROC curve up to each of these `shares` of the others, in pairs.

        A member is found from the share of its others that score higher, and a tie is spread
        evenly, so the area up to 1 is `tally`'s count (Janes and Pepe's adjusted ROC curve).
        """
        found, first, second = 0 * shares, np.flatnonzero(members), np.flatnonzero(~members)
        for own in (first[span] for span in spans(len(first), len(second) + len(shares))):
            pairs, gaps = self._pairs(own, second), scores[second] - scores[own, None]
            above, tied, every = (
                (pairs & each).sum(axis=1, keepdims=True) for each in (gaps > 0, gaps == 0, True)
            )
            beyond = np.maximum(shares * every - above, 0)
            rising = np.minimum(beyond, tied)
            found += (beyond - rising + rising**2 / np.maximum(2 * tied, 1)).sum(axis=0)
        return found

    def n_pairs(self, members: Flags) -> float:
        """Of a member and another sample."""
        return float(self.areas(members.astype(np.float64), members, np.ones(1))[0])

    def _pairs(self, first: Ints, second: Ints) -> Flags:
        pairs = np.equal.outer(self.cells[first], self.cells[second])
        return np.asarray(pairs & np.not_equal.outer(self.subjects[first], self.subjects[second]))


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

    def linear(self, predictions: Floats) -> Floats:
        """The inverse of `predictions`, up to what changes no prediction."""
        return predictions

    @abstractmethod
    def slope(self, predictions: Floats) -> float:
        """What samples × columns should be multiplied by to fit these outcomes; NaN if unknown."""

    @abstractmethod
    def observed(self, event: Event, weights: Floats) -> tuple[float, float, float]:
        """The weighted samples' rate of the event, or mean response, and its 95% interval.
        NaN where they were not followed for long enough."""

    def check_question(self, positive: str | None, horizon: float | None) -> None:
        """Raise InputError unless a model of this outcome can call that class, at that time."""
        if horizon:
            raise InputError("invalid-field", "A `horizon` is for survival.", pointer="/horizon")
        if positive is not None and positive not in (names := sorted(self.column_names)):
            message = f"There is no class {positive!r}. " + (
                f"The classes are {listing(names, 20)}."
                if names
                else "A `decision` is for classes."
            )
            pointer = "/decision/positive"
            raise InputError("unknown-class", message, pointer=pointer, candidates=names or None)

    def baseline_hazard(self, scores: Floats, horizon: float) -> float:
        """The cumulative hazard at a score of 0, for an outcome that has times."""
        raise NotImplementedError

    def doubts(self, predictions: Floats) -> list[Notice]:
        """Where these predictions contradict what their model assumes."""
        return []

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
    def assess(self, predictions: Floats, cells: Ints | None = None) -> Floats:
        """From lists × samples × columns of predictions to lists × scores; NaN if undefined.

        A score that weighs the classes equally does so within each of the `cells`.
        """

    @abstractmethod
    def tally(
        self, rows: Ints, predictions: Floats, weights: Floats, within: Within
    ) -> tuple[Floats, Floats]:
        """The outcome's `performance` on some samples, as a numerator and a denominator to sum.

        `predictions` is lists × rows × columns and `weights` is draws × rows. The numerator is
        draws × lists × parts, and the performance is the mean of the parts' ratios.
        """


def wilson(share: float, n: float) -> tuple[float, float, float]:
    """A share of n samples, and its 95% interval."""
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * np.sqrt(max(share * (1 - share), 0) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return share, float(min(share, middle - margin)), float(max(share, middle + margin))


def effective_size(weights: Floats) -> float:
    """The number of equal samples that would give as precise a mean (Kish)."""
    return float(weights.sum() ** 2 / (weights**2).sum())
