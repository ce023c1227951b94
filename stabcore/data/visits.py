"""Subjects who are followed over visits: the visits' order, and each subject's change."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.terms import numbers_of
from stabcore.kernels.arrays import Floats, Ints

_TIME = re.compile(r"([a-z]*)[ _.]?((?:(?<![a-z])-|-(?=\d))?\d+(?:\.\d+)?)[ _.-]?([a-z]*)")
_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7, "m": 30.4, "y": 365.25}
_BEFORE = re.compile(r"screen|enrol|base|bl\b|pre|before|start|initial|admission|diagnosis")
_AFTER = re.compile(r"post|after|follow|fu\b|end|final|last|discharge|relapse")


def time_of(visit: str) -> float:
    """A number that rises with time: in days where the text has a unit. NaN without a number."""
    if np.isfinite(number := numbers_of([visit])[0]):
        return float(number)
    if not (found := _TIME.search(visit.casefold())):
        return np.nan
    units = (days for word in found.group(3, 1) for u, days in _DAYS.items() if word.startswith(u))
    return float(found[2]) * next(units, 1)


def in_order(visits: Iterable[str]) -> list[str]:
    """The distinct ones. `baseline` comes before `day 7`, `week 2`, `month 1` and `end`."""
    times = {visit: time_of(visit) for visit in set(visits) - {""}}
    # In `week-1` and `week-2` the dash is no sign.
    if all(time <= 0 for time in times.values() if time == time) and any(
        visit[0].isalpha() for visit, time in times.items() if time < 0
    ):
        times = {visit: abs(time) for visit, time in times.items()}

    def place(visit: str) -> tuple[int, float, str]:
        text, is_timed = visit.casefold(), not np.isnan(times[visit])
        if before := _BEFORE.match(text):
            return -1 - (before[0] in ("screen", "enrol")), times[visit] if is_timed else 0, text
        return (0, times[visit], text) if is_timed else (1 + bool(_AFTER.match(text)), 0, text)

    return sorted(times, key=place)


@dataclass(frozen=True, eq=False)
class Course:
    """A subject's change is the slope on the root of each visit's place in the order, from 0 to 1.

    With two visits it is their difference. The root serves a step after the baseline about as well
    as a steady trend. Each slope is scaled to the variance of a typical subject's, so that subjects
    who missed visits can be shuffled with the others.
    """

    visits: list[str]
    typical: float = 1
    """The median subject's sum of squares, of the visits' scores about their mean."""

    @classmethod
    def of(cls, subjects: Ints, visits: Sequence[str]) -> Self:
        plain = cls(in_order(visits))
        squares = plain.centred(subjects, visits)[1]
        return cls(plain.visits, float(np.median(squares[squares > 0])) if squares.any() else 1)

    def scores(self, visits: Sequence[str]) -> Floats:
        """A time between two of the study's lies between them. Any other new visit is NaN."""
        own = np.sqrt(np.linspace(0, 1, len(self.visits)))
        found = dict(zip(self.visits, own.tolist(), strict=True))
        times = np.array(list(map(time_of, self.visits)))
        for visit in set(visits) - found.keys():
            is_timed = np.isfinite(times).all() and visit
            found[visit] = float(np.interp(time_of(visit), times, own)) if is_timed else np.nan
        return np.array([found[visit] for visit in visits])

    def centred(self, subjects: Ints, visits: Sequence[str]) -> tuple[Floats, Floats]:
        """Each sample's score less its subject's mean, and each subject's sum of their squares."""
        scores = self.scores(visits)
        known, filled = np.isfinite(scores), np.nan_to_num(scores)
        means = np.bincount(subjects, filled) / np.maximum(np.bincount(subjects, known), 1)
        centred = np.where(known, filled - means[subjects], 0).round(12)
        return centred, np.asarray(np.bincount(subjects, centred**2), float)

    def changes(self, subjects: Ints, visits: Sequence[str]) -> sparse.csr_array:
        """Subjects × samples. The row of a subject with one visit is empty."""
        centred, squares = self.centred(subjects, visits)
        weights = centred / np.sqrt(self.typical * np.where(squares > 0, squares, 1))[subjects]
        return sparse.csr_array((weights, (subjects, np.arange(len(subjects)))))
