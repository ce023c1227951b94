"""A time for each sample, which ended in an event or was censored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, dense, weighted_sums
from stabcore.kernels.likelihood import COX, Likelihood
from stabcore.outcomes import cox
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.base import (
    Group,
    Outcome,
    Relevance,
    Texts,
    Wording,
    parse_numbers,
    quantile_groups,
)
from stabcore.outcomes.survival.contrast import HazardContrast
from stabcore.outcomes.survival.scoring import C_INDEX, RiskScoring

# cBioPortal writes `1:DECEASED` and `0:DiseaseFree`, where the digit decides.
EVENT = re.compile(
    r"1([.,]0*)?( ?:.*)?|true|t|yes|y|event|dead|died|death|deceased|dead (of|with) \w+|dod"
    r"|relapsed?|recurr?(ed|ence)|progress(ed|ion)|recurred/progressed",
    re.IGNORECASE,
)
CENSORED = re.compile(
    r"0([.,]0*)?( ?:.*)?|false|f|no|n|censored|alive|living|alive with \w+|ned|lost.*"
    r"|(no|non|not)[ _-]?(event|relapsed?|recurrence|progression)"
    r"|(event|disease|relapse|recurrence|progression)[ _-]?free",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Survival(Outcome):
    times: Floats
    events: Flags

    kind = "survival"
    roles = ("time", "event")
    scoring_type = RiskScoring
    wording = Wording(
        noun="survival",
        effect="hazard ratio",
        standardized_effect="hazard ratio per SD",
        model="ridge Cox regression",
    )
    scores = (C_INDEX,)
    performance = C_INDEX
    usual_predictors = ("ridge",)
    usual_selectors = ("cox_score", "mrmr", "elastic_net", "panel")

    @classmethod
    def parse(cls, texts: Texts, ids: Sequence[str], like: Any = None) -> Self:
        times = parse_numbers(texts["time"], ids, "time")
        if times.min() < 0:
            message = (
                f"Sample {ids[int(times.argmin())]!r} has the time {times.min():g}. "
                "Times count from the start of follow-up, so they are 0 or more."
            )
            raise InputError("negative-time", message, pointer="/times")
        return cls(times, _parse_events(texts["event"], ids))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.times[rows], self.events[rows])

    def entries(self) -> list[list[Any]]:
        return [self.times.tolist(), self.events.astype(int).tolist()]

    def check(self) -> None:
        if not self.events.any():
            message = (
                "Every sample is censored, so there is no survival to explain. The event column "
                "holds 1 for an event and 0 for a censored time."
            )
            raise InputError("no-events", message, pointer="/events")
        if not np.ptp(self.times):
            message = (
                f"Every sample has the time {self.times[0]:g}. To study whether the event "
                "happened, name its column as the `label`."
            )
            raise InputError("constant-response", message, pointer="/times")

    def describe(self) -> str:
        return f"{self.events.sum():,} events, longest follow-up {self.times.max():g}"

    @cached_property
    def strata(self) -> Ints:
        """Censored times, early events and late events."""
        strata = np.zeros(len(self), dtype=np.int64)
        halves = 2 if self.events.sum() >= 20 else 1
        strata[self.events] = 1 + quantile_groups(self.times[self.events], halves)
        return np.unique(strata, return_inverse=True)[1]

    @cached_property
    def levels(self) -> Ints:
        ranks = np.unique(self.times, return_inverse=True)[1]
        return np.unique(2 * ranks + self.events, return_inverse=True)[1]

    @property
    def groups(self) -> list[Group]:
        return [Group("the group with an event", self.events)]

    @cached_property
    def likelihood(self) -> Likelihood:
        order = np.argsort(-self.times, kind="stable")
        ends = np.searchsorted(-self.times[order], -self.times[order], side="right") - 1
        return Likelihood(COX, self.events[None].astype(np.float64), order, ends)

    def relevance(self, counts: Floats) -> Relevance:
        """The squared score statistic of a one-feature Cox model."""
        sizes, counts = counts.sum(axis=1, keepdims=True), np.ascontiguousarray(counts)

        def score_test(chunk: Matrix, squared: Matrix) -> tuple[Floats, Floats]:
            squares = weighted_sums(squared, counts)
            totals = squares - weighted_sums(chunk, counts) ** 2 / sizes
            totals[totals <= 1e-13 * squares] = 0
            values = np.ascontiguousarray(dense(chunk).T)
            return np.where(
                totals > 0, cox.squared_scores(self.likelihood, counts, values), 0
            ), totals

        return score_test

    def contrast(self, adjustment: Adjustment) -> HazardContrast:
        return HazardContrast(adjustment, self.likelihood)

    @cached_property
    def scoring(self) -> RiskScoring:
        return RiskScoring(self.times, self.events, self.likelihood)

    def main_effect(self, numbers: Floats, is_factor: bool) -> dict[str, Floats]:
        """From the residuals of a Cox model that is stratified by the column, or has it as a term.

        A prognostic marker follows the event and the expected number of events along one curve in
        every arm. An arm with fewer events covers another part of it, where a line's slope differs.
        """
        found = np.empty(len(self))
        strata = numbers if is_factor else np.zeros(len(self))
        for rows in (np.flatnonzero(strata == each) for each in np.unique(strata)):
            terms = Adjustment.of(numbers[rows, None]).basis
            found[rows] = cox.NullModel(self.take(rows).likelihood, terms).residuals
        curve = found / (1 + self.events - found)
        return {"": found, " (curve)": curve, " (event)": self.events.astype(np.float64)}

    def target(self, numeric: bool) -> Any:
        """As scikit-survival takes it."""
        return np.rec.fromarrays([self.events, self.times], [("event", bool), ("time", float)])

    def __len__(self) -> int:
        return len(self.times)


def _parse_events(texts: Sequence[str], ids: Sequence[str]) -> Flags:
    meanings = {text: bool(EVENT.fullmatch(text.strip())) for text in dict.fromkeys(texts)}
    for text, is_event in meanings.items():
        if not is_event and not CENSORED.fullmatch(text.strip()):
            message = (
                f"The event of sample {ids[texts.index(text)]!r} is {text!r}. Write 1 for an event "
                "and 0 for a censored time, or words such as `dead` and `alive`."
            )
            raise InputError("unknown-event", message, pointer="/events")
    return np.array([meanings[text] for text in texts], dtype=bool)
