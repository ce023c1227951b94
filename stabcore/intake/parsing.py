"""From a column's cells to numbers, dates or levels, the same for a study and for new samples."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.options import DateOrder
from stabcore.base.vocabulary import ColumnKind
from stabcore.data import column_names
from stabcore.data.levels import as_known, spellings_of, whole, without_absent
from stabcore.intake.dates import ORDERS, fitting_orders, may_be_date, read_dates
from stabcore.readers.cells import NO_NUMBER, as_numbers, is_number

# Up to this many dates are batches, and more are a time.
MOST_DATES_AS_LEVELS = 6
# Among no more numbers than this, a word is a level like them, as stage `3a` is.
FEW_LEVELS = 12
# Ages come as `45 years` and, for privacy, as `>89`.
QUANTITY = re.compile(r"[<>≤≥~]?=? ?([-−]?\d+(?:[.,]\d+)?)\+? ?((?:[^\W\d_]|[%°])\D*[23]?)?")
# A date of birth is kept only as the age in whole years at the end of this year.
AGE_IN, AGE_FROM = 2025, "age from "


class Parsed(NamedTuple):
    kind: ColumnKind
    values: list[str]
    unread: list[str]
    """The odd words among numbers or dates, which became missing values."""


def parse(name: str, cells: Sequence[str], order: DateOrder | None, is_quantity: bool) -> Parsed:
    """`cells` have a decimal point in each plain number. `is_quantity` says that the name promises
    numbers, so that an odd word is a missing value however few they are."""
    texts = without_absent(cells)
    distinct = set(texts) - {""}
    if dates := _dates(name, distinct, len(texts), order):
        kind: ColumnKind = "dates" if len(set(dates.values())) > MOST_DATES_AS_LEVELS else "levels"
        return _with(kind, texts, dates)
    numbers = _quantities(distinct)
    words = [text for text in distinct - numbers.keys() if text.casefold() not in NO_NUMBER]
    if numbers and (
        not words or (len(words) < len(numbers) and (is_quantity or len(numbers) > FEW_LEVELS))
    ):
        return _with("numbers", texts, numbers)
    return as_levels(texts)


def as_levels(cells: Sequence[str]) -> Parsed:
    texts = list(map(whole, without_absent(cells)))
    return Parsed("levels", list(map(spellings_of(texts).__getitem__, texts)), [])


def parse_like(
    name: str, cells: Sequence[str], levels: Collection[str] | None, order: DateOrder | None
) -> list[str]:
    """New samples' cells as the study had that column: as its `levels`, or else as numbers.

    What one cell says does not depend on the others, but for the order of a date's parts.
    """
    texts = without_absent(cells)
    distinct = set(texts) - {""}
    numbers = {text: number for each in distinct for text, number in _quantities({each}).items()}
    dates = {text for text in distinct if may_be_date(text, bool(column_names.is_dated(name)))}
    if levels is None:
        return _with("numbers", texts, numbers | read_dates(name, dates, order)).values
    readings = [numbers]
    for each in [order] if order else ORDERS:
        fitting = [text for text in dates if each in fitting_orders([text])]
        readings.append(
            {k: v for text in fitting for k, v in read_dates(name, [text], each).items()}
        )
    found = {}
    for text in distinct:
        spelled = as_known([text, *(own[text] for own in readings if text in own)], levels, name)
        known = [each for each in spelled if each in levels]
        is_plain = spelled[0] in levels or len(set(known)) == 1
        found[text] = known[0] if is_plain else text
    # A level that the study knows is that level, even one such as `unknown`.
    return [cell if cell in levels else found.get(cell, "") for cell in cells]


def ages(births: Sequence[str]) -> list[str]:
    """From dates as they are stored. Anything else is missing."""
    found = {}
    for birth in set(births):
        with suppress(ValueError):
            found[birth] = str(AGE_IN - datetime.fromisoformat(birth).year)
    return [found.get(birth, "") for birth in births]


def _with(kind: ColumnKind, texts: Sequence[str], read: dict[str, str]) -> Parsed:
    unread = sorted(text for text in set(texts) - read.keys() if text.casefold() not in NO_NUMBER)
    return Parsed(kind, [read.get(text, "") for text in texts], unread)


def _dates(name: str, cells: set[str], n_samples: int, order: DateOrder | None) -> dict[str, str]:
    """Empty unless most cells are dates. A few dates serve as levels even if they are not read."""
    is_dated, dates = bool(column_names.is_dated(name)), {}
    likely = {cell for cell in cells if may_be_date(cell, is_dated)}
    if 2 * len(likely) > len(cells):
        try:
            dates = read_dates(name, likely, order)
        except InputError:
            if len(likely) > MOST_DATES_AS_LEVELS:
                raise
    unread = sorted(cell for cell in cells - dates.keys() if not is_number(cell))
    is_time = len(cells) > max(MOST_DATES_AS_LEVELS, n_samples / 4)
    if is_dated and is_time and 4 * len(unread) > len(cells):
        message = (
            f"{name!r} is named like dates, but these cannot be read as any: {listing(unread)}. "
            "Write them as 2024-06-11, or name the column in `ignore`."
        )
        raise InputError("unreadable-date", message, column=name)
    is_few = len(cells) <= MOST_DATES_AS_LEVELS
    return dates if 2 * len(dates) > len(cells) and not (is_few and unread) else {}


def _quantities(cells: Collection[str]) -> dict[str, str]:
    """The plain number of each cell that has one. Cells in several units have none."""
    plain = {cell: cell for cell in cells if is_number(cell)}
    found = {cell: m for cell in cells if cell not in plain and (m := QUANTITY.fullmatch(cell))}
    units = {each[2].casefold().rstrip("s. ") for each in found.values() if each[2]}
    # `3a` among 1, 2 and 3 has no unit.
    is_suffix = len(plain) > len(found) and any(m[2] and " " not in m[0] for m in found.values())
    if len(units) > 1 or is_suffix:
        found = {cell: each for cell, each in found.items() if not each[2]}
    return plain | dict(zip(found, as_numbers([each[1] for each in found.values()]), strict=True))
