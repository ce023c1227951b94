"""Units of measure: their spellings, and how one converts to another."""

import re
import unicodedata
from functools import lru_cache

from stabcore.base.errors import InputError

DAYS = {
    "s": 1 / 86400,
    "min": 1 / 1440,
    "h": 1 / 24,
    "d": 1,
    "w": 7,
    "mo": 365.25 / 12,
    "y": 365.25,
}
# A bare `m` is whatever stands beside it: a month, a minute or a metre.
_SCALES = (
    DAYS,
    {"m": 1, "mo": 1, "y": 12},
    {"m": 1, "min": 1, "h": 60},
    {"mm": 0.001, "cm": 0.01, "m": 1, "in": 0.0254},
    {"mg": 1e-6, "g": 0.001, "kg": 1, "lb": 0.45359237},
)
_SPELLINGS = {
    "s": "sec|second",
    "min": "minute",
    "h": "hr|hour|hpi",
    "d": "day|dpi",
    "w": "wk|week",
    "mo": "mth|mon|month",
    "y": "yr|year|yo|y/o",
    "in": "inch|inche",
    "kg": "kilo|kilogram",
    "lb": "pound",
}


@lru_cache(maxsize=4096)
def unit_key(unit: str) -> str:
    """`yrs.` and `Years old` are both `y`."""
    plain = re.sub(r"[\s.^*]|old$", "", unicodedata.normalize("NFKC", unit).casefold())
    plain = re.sub("(?<=[a-z]{2})s$", "", plain).translate(str.maketrans("μ×", "ux"))
    return next((key for key, own in _SPELLINGS.items() if re.fullmatch(own, plain)), plain)


def factor(unit: str, to: str) -> float | None:
    """What a number in `unit` is multiplied by, if that is known. No unit fits any."""
    own, other = unit_key(unit), unit_key(to)
    if own == other or not (own and other):
        return 1
    return next((each[own] / each[other] for each in _SCALES if {own, other} <= set(each)), None)


def checked_factor(column: str, unit: str, to: str) -> float:
    if (found := factor(unit, to)) is None:
        message = f"{column!r} has numbers in {to} and in {unit}. Convert them all to {to}."
        raise InputError("mixed-units", message, column=column)
    return found


def is_known(unit: str) -> bool:
    return any(unit_key(unit) in scale for scale in _SCALES)


def split_unit(name: str) -> tuple[str, str]:
    """A column's name and its unit, of `Weight (kg)`, `weight_kg` or `age in years`."""
    found = re.fullmatch(r"(.+?)[ _.]*[(\[](?:in )?([^()\[\]]+)[)\]]", name)
    if found and (is_known(found[2]) or re.search("[/%]", found[2])):
        return found[1], found[2]
    found = re.fullmatch(r"(.+?)[ _.,]+(?:in[ _.])?([^\W\d_]{2,})\.?", name)
    return (found[1], found[2]) if found and is_known(found[2]) else (name, "")
