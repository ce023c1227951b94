"""Dates as people type them. A column's cells together show which part is the day."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from typing import get_args

from dateutil import parser

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.options import DateOrder
from stabcore.readers.cells import resembles_date

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
# Only in such a date is the order of the parts in doubt.
_THREE_NUMBERS = re.compile(r"\D*(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d\d(?:\d\d)?)(?!\d)")
# Where the day, the month and the year stand.
_PLACES = {"day_first": (0, 1, 2), "month_first": (1, 0, 2), "year_first": (2, 1, 0)}
_NO_YEAR = datetime(4, 1, 1)


class _PastYears(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Nothing in a sample sheet has happened after this year."""
        if year >= 100 or century_specified:
            return year
        return year + (2000 if 2000 + year <= datetime.now().year else 1900)


_PARSER = parser.parser(_PastYears())


def may_be_date(text: str, is_dated: bool) -> bool:
    """`is_dated` says that the column's name promises dates, so that 20240611 is one."""
    return bool(resembles_date(text) or (is_dated and re.fullmatch(r"(19|20)\d{6}", text)))


def fitting_orders(cells: Iterable[str]) -> set[DateOrder]:
    """Those in which every one of these dates can be read."""
    matches = filter(None, map(_THREE_NUMBERS.match, cells))
    if not (dates := [tuple(map(int, found.groups())) for found in matches]):
        return set(ORDERS)
    fitting = {
        order
        for order in ORDERS
        for day, month, _ in [_PLACES[order]]
        if all(0 < each[day] <= 31 and 0 < each[month] <= 12 for each in dates)
    }
    if "year_first" in fitting and len(fitting) > 1:
        # Of two numbers that could be the year, it is the one that varies less.
        first, last = (len({each[at] for each in dates}) for at in (0, 2))
        return {"year_first"} if 2 * first <= last else fitting - {"year_first"}
    return fitting


def sheet_order(columns: Iterable[Iterable[str]]) -> DateOrder | None:
    """The one order that all of a sheet's dates fit, if there is only one."""
    fitting = set(ORDERS).intersection(*map(fitting_orders, columns))
    return fitting.pop() if len(fitting) == 1 else None


def read_dates(name: str, cells: Collection[str], order: DateOrder | None) -> dict[str, str]:
    """Those cells that are dates, each as 2024-06-11 with any time of day.

    `order` holds where they fit several. Raises InputError where that leaves a doubt.
    """
    fitting = fitting_orders(cells)
    orders = [order] if order and order in fitting else sorted(fitting)
    readings = [{cell: _date(cell, each) for cell in cells} for each in orders]
    if not readings or any(each != readings[0] for each in readings):
        raise _question(name, sorted(filter(_THREE_NUMBERS.match, cells)), orders)
    return {cell: date for cell, date in readings[0].items() if date}


def _date(cell: str, order: DateOrder) -> str:
    """Empty for what the parser does not know, and for a day without its year."""
    with suppress(ValueError, OverflowError):
        in_doubt = bool(_THREE_NUMBERS.match(cell))
        day_first = order == "day_first" if in_doubt else not cell[:4].isdigit()
        year_first = in_doubt and order == "year_first"
        date = _PARSER.parse(cell, _NO_YEAR, True, dayfirst=day_first, yearfirst=year_first)
        if date.year != _NO_YEAR.year:
            return str(date).removesuffix(" 00:00:00")
    return ""


def _question(name: str, cells: list[str], orders: list[DateOrder]) -> InputError:
    if not orders:
        message = (
            f"The dates in {name!r} fit no one order of day, month and year: {listing(cells)}. "
            "Write them all in one way, such as 2024-06-11."
        )
        return InputError("unreadable-date", message, column=name)
    message = (
        f"In the dates of {name!r}, the day cannot be told from the month: {listing(cells)}. Say "
        "which comes first in the field `date_order`."
    )
    return InputError(
        "ambiguous-date", message, pointer="/date_order", column=name, candidates=list(orders)
    )
