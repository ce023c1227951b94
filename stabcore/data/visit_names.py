"""What the names of visits say of their order, and which names are one visit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from stabcore.data.numbers import numbers_of
from stabcore.data.units import DAYS, unit_key

# The phases of a study. Timed visits lie at 0.
_PHASES = {
    r"screen(ing)?|enrol+(ment)?|runin": -2,
    "base(line)?|bl|pre|before|prior|start|initial|admission|diagnosis|early|first|acute": -1,
    "mid(dle)?|during|on|interim": 1,
    r"post|after|end|eot|discharge|late|convalescen(t|ce)": 2,
    "followup|fu|relapse|progression": 3,
    "final|last|eos": 4,
}
_BEFORE = {"pre", "before", "prior"}
# These may name the event that they count from, as in `post-op`.
_RELATIVE = _BEFORE | {"post", "after", "on", "during", "mid", "start", "end", "early", "late"}
_IDLE = {"visit", "time", "point", "timepoint", "study", "sample", "of", "the", "to", "at"}
_PHRASES = {
    r"end.of.study": "eos",
    r"\b(follow|run).(up|in)(?![a-z])": r"\1\2",
    r"\b(pre|post|on)(?=op|treat|dos|surg|vacc|test|infus)": r"\1 ",
    r"(?<=\d)(st|nd|rd|th)\b": "",
    r"(?<=\d),(?=\d)": ".",
    "[−–]": "-",
}
_COUNTING = (
    ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"),
    ("first", "second", "third", "fourth", "fifth", "sixth"),
)
_TOKEN = re.compile(r"(?:(?<!\d)-)?\d+(?:\.\d+)?|[^\W\d_]+|[<>≤≥]")


class _Name(NamedTuple):
    numbers: tuple[float, ...]
    """What it counts, and then its time in days: `C2D8` has 2 and 8."""
    counted: tuple[str, ...]
    """What the numbers but the time are of. Visits must agree in it to be compared."""
    phase: int | None
    event: str
    """The words that are left, which in `post-op` are what it counts from."""
    is_clear: bool
    """Whether every word is accounted for."""

    @property
    def place(self) -> tuple[int, tuple[float, ...], int]:
        """Where days count from a treatment, the baseline lies just before day 0."""
        if self.numbers and (not self.counted or self.phase is None):
            return 0, self.numbers, 0
        if self.phase == -1:
            return 0, (0,), -1
        return 1 if self.phase is None else self.phase, self.numbers, 0


def times_of(visits: Collection[str]) -> dict[str, tuple[float, ...]]:
    """Each visit's numbers, in days where they have a unit of time. Empty for one without any."""
    return {visit: name.numbers for visit, name in _read(visits).items()}


def likely_order(visits: Collection[str]) -> list[str]:
    """`baseline` comes before `day 7`, `week 2`, `month 1` and `end`."""
    names = _read(visits)
    return sorted(visits, key=lambda visit: (names[visit].place, visit.casefold()))


def has_certain_order(visits: Collection[str]) -> bool:
    """Whether their names leave no other order than the likely one."""
    names = sorted(_read(visits).values(), key=lambda name: name.place)
    if len(names) == 2 and names[0].is_clear and names[0].place[2] and not names[1].numbers:
        return names[0].place < names[1].place
    counted = {name.counted for name in names if name.numbers not in ((), (0,))}
    phases = [n.phase or 0 for n in names if n.phase or max(n.numbers, default=0) > 0]
    return (
        all(name.is_clear for name in names)
        and len({name.place for name in names}) == len(names)
        and len(set(map(len, counted))) <= 1
        and all(map(_are_one_word, zip(*counted, strict=True)))
        and _are_one_word([name.event for name in names])
        # `follow-up day 7` does not count from where `day 14` does.
        and phases == sorted(phases)
    )


def one_spelling(cells: Sequence[str], known: Collection[str] = ()) -> list[str]:
    """`Month6` and `6 months` are one visit, spelled as a `known` one or else as most often."""
    sizes = Counter(cells)
    texts = [*known, *sorted(sizes, key=lambda text: (-sizes[text], text))]
    names, first = _read(texts), dict[_Name, str]()
    found = {t: first.setdefault(names[t], t) for t in texts if names[t].numbers}
    return [
        cell if cell in known or not names[cell].is_clear else found.get(cell, cell)
        for cell in cells
    ]


def _are_one_word(words: Collection[str]) -> bool:
    """As `op` and `operation` are."""
    return all(max(words, key=len).startswith(word) for word in words)


def _read(visits: Collection[str]) -> dict[str, _Name]:
    """A name is read beside the others, which tell what a dash, an `m` and a `V` mean."""
    texts = {visit: unicodedata.normalize("NFKC", visit).casefold() for visit in visits}
    for phrase, plain in _PHRASES.items():
        texts = {visit: re.sub(phrase, plain, text) for visit, text in texts.items()}
    # In `week-1` and `week-2` the dash is no sign, whereas in `d-7` beside `d0` it is.
    if not any(re.search(r"[a-z][ _.]*\d", text) for text in texts.values()):
        texts = {visit: re.sub(r"(?<=[a-z])-", " ", text) for visit, text in texts.items()}
    tokens = {visit: _TOKEN.findall(text) for visit, text in texts.items()}
    worded = {t for own in tokens.values() if all(map(str.isalpha, own)) for t in own}
    counting = {w: str(at) for own in _COUNTING if own[1] in worded for at, w in enumerate(own, 1)}
    units = {unit_key(token) for own in tokens.values() for token in own} & DAYS.keys()
    lengths = {"min" if DAYS[unit] < 1 else "mo" for unit in units} or {"mo"}
    days = DAYS | {"m": DAYS[max(lengths)]}
    names = {}
    for visit, own in tokens.items():
        if all(map(str.isalpha, own)):
            own = [counting.get(token, token) for token in own]
        (number,) = numbers_of([visit])
        name = _Name((number,), ("#",), None, "", True) if np.isfinite(number) else _name(own, days)
        names[visit] = name._replace(is_clear=False) if "m" in own and len(lengths) > 1 else name
    # `post` may be before `month 3` or after it.
    if any(name.numbers and name.phase is None for name in names.values()):
        for visit, name in names.items():
            if not name.numbers and (name.phase == 1 or {"post", "after"} & {*tokens[visit]}):
                names[visit] = name._replace(is_clear=False)
    return names


def _name(tokens: list[str], days: dict[str, float]) -> _Name:
    words = dict(enumerate(tokens))
    numbers = {at: float(words.pop(at)) for at, token in enumerate(tokens) if token[-1].isdecimal()}
    units = {at: days[unit_key(word)] for at, word in words.items() if unit_key(word) in days}
    counts, counted, times, end_of_span = [], [], [], None
    for at, number in numbers.items():
        # The `d` of `C1D8` belongs to the 8, but the `year` of `1 year 6 months` to the 1.
        if at + 1 in units and (at + 2 not in numbers or at + 3 in units):
            times.append(number * units.pop(end_of_span := at + 1))
            del words[at + 1]
        elif at - 1 in units:
            times.append(number * units.pop(at - 1))
            del words[at - 1]
        else:
            counts.append(number)
            counted.append("" if _phase(words.get(at - 1, "")) else words.pop(at - 1, ""))
    phased = [word for word in words.values() if _phase(word)]
    event = " ".join(word for word in words.values() if word not in {*phased, *_IDLE})
    is_clear = (
        bool(numbers or phased)
        and len(phased) <= 1
        and (not event or bool(_RELATIVE.intersection(phased)))
        and not (len(numbers) > 1 and "" in counted)
        and not (counts and phased and (counted != [""] or _phase(phased[0]) == -1))
    )
    time = round(sum(times), 9)
    if times and _BEFORE.intersection(phased):
        # `2 days pre-op` counts back, but `pre-dose day 2` may count on.
        is_clear &= time <= 0 or (end_of_span is not None and not counts)
        time = -abs(time)
    phase = max(map(_phase, phased), default=0) or None
    counted = [word or " ".join(phased) or "#" for word in counted]
    return _Name((*counts, *[time] * bool(times)), tuple(counted), phase, event, is_clear)


def _phase(word: str) -> int:
    return next((phase for names, phase in _PHASES.items() if re.fullmatch(names, word)), 0)
