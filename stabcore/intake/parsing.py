"""From a column's cells to numbers, dates or levels, the same for a study and for new samples."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.options import DateOrder
from stabcore.base.vocabulary import ColumnKind
from stabcore.data import column_names
from stabcore.data.levels import as_known, as_one_spelling, whole, without_absent
from stabcore.data.units import checked_factor, factor, is_known, split_unit, unit_key
from stabcore.intake.dates import ORDERS, fitting_orders, may_be_date, read_dates
from stabcore.readers.cells import NO_NUMBER, as_numbers, is_number, resembles_date

# Up to this many dates are batches, and more are a time.
MOST_DATES_AS_LEVELS = 6
# Among no more numbers than this, a word is a level like them, as stage `3a` is.
FEW_LEVELS = 12
# Ages come as `45 years` and, for privacy, as `>89`.
QUANTITY = re.compile(r"[<>≤≥~]?=? ?([-−]?\d++(?:[.,]\d+)?+)(?![.,]\d)\+?( ?)(.*)")
# Any suffix is a unit if all cells share it. Otherwise it must look like one.
UNIT = re.compile(r"(?:[^\W\d_]|[%°])\D*[23]?|(?![-/]?\d+[-/]?\d*$)\S*/.*[^\W\d_].*")
# A date of birth is kept only as the age in whole years at the end of this year.
AGE_IN, AGE_FROM = 2025, "age from "


class Parsed(NamedTuple):
    kind: ColumnKind
    values: list[str]
    unread: list[str]
    """The odd words among numbers or dates, which became missing values."""
    unit: str = ""
    other_units: Sequence[str] = ()
    """Those that cannot be converted to `unit`. Their cells are among the `unread`."""


def parse(name: str, cells: Sequence[str], order: DateOrder | None, is_quantity: bool) -> Parsed:
    """`cells` have a decimal point in each plain number. `is_quantity` says that the name promises
    numbers, so that an odd word is a missing value however few they are."""
    texts = without_absent(cells)
    distinct = set(texts) - {""}
    if dates := _dates(name, distinct, len(texts), order):
        kind: ColumnKind = "dates" if len(set(dates.values())) > MOST_DATES_AS_LEVELS else "levels"
        return _with(kind, texts, dates)
    is_measured = is_quantity or len(distinct) > FEW_LEVELS
    numbers, unit, others = _quantities(texts, split_unit(name)[1], is_measured)
    words = [text for text in distinct - numbers.keys() if text.casefold() not in NO_NUMBER]
    is_many = is_quantity or len(numbers) > FEW_LEVELS
    if numbers and (not words or others or (len(words) < len(numbers) and is_many)):
        return _with("numbers", texts, numbers)._replace(unit=unit, other_units=others)
    return as_levels(texts)


def say_the_same(name: str, first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two tables' cells about the same samples agree, wherever both have a value."""
    with suppress(InputError):
        values = parse(name, [*first, *as_known(second, set(first), name)], None, False).values
        first, second = values[: len(first)], values[len(first) :]
    return all(a == b or not (a and b) for a, b in zip(first, second, strict=True))


def as_levels(cells: Sequence[str]) -> Parsed:
    texts = list(map(whole, without_absent(cells)))
    return Parsed("levels", as_one_spelling(texts), [])


def parse_like(
    name: str,
    cells: Sequence[str],
    levels: Collection[str] | None,
    order: DateOrder | None,
    unit: str = "",
) -> list[str]:
    """New samples' cells as the study had that column: as its `levels`, or else as numbers in
    its `unit`.

    What one cell says does not depend on the others, but for the order of a date's parts.
    """
    texts = without_absent(cells)
    distinct = set(texts) - {""}
    numbers, stated = {}, split_unit(name)[1]
    for text, (number, own) in _split(distinct).items():
        if not own or UNIT.fullmatch(own) or unit_key(own) == unit_key(unit):
            numbers[text] = _scaled(number, checked_factor(name, own or stated, unit))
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


def _split(cells: Collection[str]) -> dict[str, tuple[str, str]]:
    """The plain number and the suffix of each cell that starts with a number."""
    plain = {cell: (cell, "") for cell in cells if is_number(cell)}
    found = {cell: m for cell in cells if cell not in plain and (m := QUANTITY.fullmatch(cell))}
    numbers = as_numbers([each[1] for each in found.values()])
    return plain | {cell: (n, found[cell][3]) for cell, n in zip(found, numbers, strict=True)}


def _scaled(number: str, by: float) -> str:
    return number if by == 1 else f"{float(number) * by:.10g}"


def _quantities(
    cells: Sequence[str], stated: str, is_measured: bool
) -> tuple[dict[str, str], str, list[str]]:
    """The cells' numbers in one unit, that unit, and any others that cannot be converted to it.

    That is the unit `stated` in the column's name, or else the commonest. A few cells in several
    units, such as `6 h` and `2 d`, are levels, unless the column `is_measured`.
    """
    parts = _split({cell for cell in set(cells) if not resembles_date(cell)})
    bare = {cell: number for cell, (number, own) in parts.items() if not own}
    sizes = Counter(parts[cell][1] for cell in cells if cell in parts and cell not in bare)
    if bare or len(set(map(unit_key, sizes))) > 1:
        sizes = Counter({own: size for own, size in sizes.items() if UNIT.fullmatch(own)})
    units = sorted(sizes, key=lambda own: (-sizes[own], own))
    keys = set(map(unit_key, units))
    # `3a` among 1, 2 and 3 has no unit, and nor have the wells `3A` and `3B`.
    is_glued = any(own in sizes and f" {own}" not in cell for cell, (_, own) in parts.items())
    is_code = is_glued and not (is_measured and all(is_known(own) or "/" in own for own in units))
    is_rare = 2 * len(bare) > len(parts)
    if not units or (is_code and (is_rare or len(keys) > 1)):
        return bare, stated, []
    unit = stated if stated and factor(units[0], stated) else units[0]
    factors = {own: factor(own, unit) for own in ("", *units)}
    others = [own for own in units if not factors[own]]
    # `12 stool` and `13 biopsy` are names.
    are_units = all(is_known(own) or re.search("[/%]", own) for own in (unit, *others))
    if (len(keys) > 1 and not is_measured) or (others and not are_units):
        return bare, stated, []
    found = {cell: _scaled(n, by) for cell, (n, own) in parts.items() if (by := factors.get(own))}
    return found, unit, others
