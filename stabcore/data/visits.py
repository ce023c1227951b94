"""Subjects who are followed over visits: the visits' order, and each subject's change."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.levels import as_known
from stabcore.data.numbers import numbers_of
from stabcore.kernels.arrays import Floats, Ints

_NUMBER = re.compile(r"([a-z]*)[ _.]*(-?)( ?)(\d+(?:\.\d+)?)(?:[ _.-]?([a-z]++)(?![ _.-]*\d))?")
# In days. A bare `m` is a month, unless it stands among hours.
_UNITS = {
    "s|secs?|seconds?": 1 / 86400,
    "mins?|minutes?": 1 / 1440,
    "h|hrs?|hours?|hpi": 1 / 24,
    "d|days?|dpi": 1,
    "w|wks?|weeks?": 7,
    "m|mos?|mths?|months?": 30.4,
    "y|yrs?|years?": 365.25,
}
# The phases of a study, each by how its names start. Timed visits lie at 0.
_PHASES = {
    "screen|enrol|run.?in": -2,
    r"base|bl\b|pre|before|start|initial|admission|diagnosis|early|first|acute": -1,
    r"mid|during|on\b|on[ _-]?treat|interim|second": 1,
    r"post|after|end|eot\b|discharge|late|third|convalesc": 2,
    r"follow|fu(?![a-z])|relapse|progression": 3,
    "final|last|eos|end.of.study": 4,
}


def times_of(visits: Collection[str]) -> dict[str, tuple[float, ...]]:
    """Each visit's numbers, in days where they have a unit of time. Empty for one without any."""
    parts = {visit: _NUMBER.findall(visit.casefold()) for visit in visits}
    every = [each for own in parts.values() for each in own]
    month = 1 / 1440 if "m" in (units := _units_of(visits)) and _among_hours(units) else 30.4
    # In `week-1` and `week-2` the dash is no sign, whereas in `d-7` beside `d0` it is.
    is_signed = any(before and not dash for before, dash, *_ in every)
    found = {}
    for visit, own in parts.items():
        times: list[float] = []
        for before, dash, space, digits, after in own:
            is_negative = dash and not (space or times) and (is_signed or " -" in f" {visit}")
            unit = after if _days(after) else before
            days = month if unit == "m" else _days(unit) or 1
            times.append(float(digits) * days * (-1 if is_negative else 1))
        (number,) = numbers_of([visit])
        found[visit] = (float(number),) if np.isfinite(number) else tuple(times)
    return found


def likely_order(visits: Collection[str]) -> list[str]:
    """`baseline` comes before `day 7`, `week 2`, `month 1` and `end`."""
    places = _places(visits)
    return sorted(visits, key=lambda visit: (places[visit], visit.casefold()))


def has_certain_order(visits: Collection[str]) -> bool:
    """Whether their names leave no other order than the likely one."""
    places, units = _places(visits), _units_of(visits)
    timed = [visit for visit in visits if times_of([visit])[visit]]
    forms = {_form(visit) for visit in timed if places[visit][:2] != (0, (0,))}
    unknown = [visit for visit in visits if visit not in timed and _phase(visit) is None]
    others = {_phase(visit) or 0 for visit in visits if visit not in unknown}
    words = {_phase(visit) for visit in visits if visit not in timed}
    # `post` may be before `month 3` or after it.
    is_between = any(_phase(visit) is None for visit in timed) and (
        1 in words or any(re.match("post|after", v.casefold()) for v in visits if v not in timed)
    )
    return (
        len(set(places.values())) == len(visits)
        and len(forms) <= 1
        and None not in forms
        and not is_between
        and not ("m" in units and len({_among_hours([unit]) for unit in units - {"m"}}) > 1)
        and (not unknown or (len(unknown) == 1 and max(others, default=0) < 0))
    )


def _days(word: str) -> float | None:
    return next((days for unit, days in _UNITS.items() if re.fullmatch(unit, word)), None)


def _units_of(visits: Collection[str]) -> set[str]:
    parts = (each for visit in visits for each in _NUMBER.findall(visit.casefold()))
    return {word for before, *_, after in parts for word in (before, after) if _days(word)}


def _among_hours(units: Collection[str]) -> bool:
    return any((_days(unit) or 1) < 1 for unit in units)


def _phase(visit: str) -> int | None:
    fitting = [phase for start, phase in _PHASES.items() if re.match(start, visit.casefold())]
    return max(fitting, default=None)


def _places(visits: Collection[str]) -> dict[str, tuple[int, tuple[float, ...], int]]:
    """Where days count from a treatment, the baseline lies just before day 0."""
    times = times_of(visits)

    def place(visit: str) -> tuple[int, tuple[float, ...], int]:
        phase = _phase(visit)
        if times[visit] and (_form(visit) == "time" and (phase or 0) > 0):
            return 0, times[visit], 0
        if phase == -1 and not times[visit]:
            return 0, (0,), -1
        return (0 if times[visit] else 1) if phase is None else phase, times[visit], 0

    return {visit: place(visit) for visit in visits}


def _form(visit: str) -> str | None:
    """What visits must share for their numbers to be comparable. None for a date in doubt."""
    if np.isfinite(numbers_of([visit])[0]):
        return "number"
    first, *others = _NUMBER.findall(visit.casefold())
    if not others and (_days(first[0]) or _days(first[-1])):
        return "time"
    if _phase(visit) is not None:
        return "phase"
    return None if others and not first[0] else " ".join(each[0][:1] for each in (first, *others))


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
    def of(cls, order: list[str], subjects: Ints, visits: Sequence[str]) -> Self:
        plain = cls(order)
        squares = plain.centred(subjects, visits)[1]
        return cls(plain.visits, float(np.median(squares[squares > 0])) if squares.any() else 1)

    def scores(self, visits: Sequence[str]) -> Floats:
        """A time between two of the study's lies between them. Any other new visit is NaN."""
        own = np.sqrt(np.linspace(0, 1, len(self.visits)))
        found = dict(zip(self.visits, own.tolist(), strict=True))
        visits = as_known(visits, self.visits, "")
        for visit in set(visits) - found.keys():
            times = times_of([*self.visits, visit])
            known = [times[each][0] for each in self.visits if len(times[each]) == 1]
            is_timed = len(known) == len(own) and len(times[visit]) == 1
            found[visit] = float(np.interp(times[visit][0], known, own)) if is_timed else np.nan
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
