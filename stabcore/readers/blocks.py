"""Rows beside the header that describe the columns, as Metabolon and Biocrates write them.

Such a row is empty above the columns that describe the rows, and has its name in the last of these.
"""

import math
import re

from stabcore.readers.cells import Notation, is_undetected

MOST_ROWS = 60
_LIMIT = re.compile(r"\b(lod|[lu]?loq)\b", re.IGNORECASE)


def find_block(corner: list[list[str]], at: int) -> tuple[int, list[int], int]:
    """The header's row, the rows that describe the columns, and how many columns hold no data.

    `at` is the first row that is about as full as the table.
    """
    indents = [next((c for c, cell in enumerate(cells) if cell), 0) for cells in corner]
    margin = min(indents[at:])
    first = at + (indents[at] < margin + 2)
    if first >= len(corner) or (indent := indents[first]) == margin:
        return at, [], 0
    after = first
    while after < len(corner) and indents[after] == indent:
        after += 1
    body = corner[after + (first == at) :]
    under = [cell for cells in body for cell in cells[indent : indent + 1]]
    if not body or after - first > MOST_ROWS or _share_of_numbers(under) > 0.5:
        return at, [], 0
    is_numeric = _share_of_numbers([c for cells in body for c in cells[indent + 1 :]]) > 0.5
    if first == at:
        while first and indents[first - 1] == indent:
            first -= 1
        names, rest = corner[after][margin : indent + 1], corner[after][indent + 1 :]
        is_header = all(names) and not _share_of_numbers(names)
        is_block = is_header and (after - first > 1 or not _share_of_numbers(rest))
        header = after
    else:
        # Otherwise these are rows of data that lack a name.
        rows = corner[first:after]
        is_block = any(_LIMIT.search(row[indent]) or _are_words(row[indent + 1 :]) for row in rows)
        header = at
    return (header, [*range(first, after)], indent + 1) if is_numeric and is_block else (at, [], 0)


def named_apart(header: list[str], start: int, about: dict[str, list[str]]) -> list[str]:
    """The header, with ids from a row above it if its own cells are groups. Those join `about`."""

    def are_ids(cells: list[str]) -> bool:
        return len(set(cells[start : len(header)]) - {""}) == n_named

    n_named = sum(map(bool, header[start:]))
    name = next((name for name, cells in about.items() if are_ids(cells)), None)
    if are_ids(header) or name is None:
        return header
    about.setdefault(header[start - 1].split()[0], [""] * start + header[start:])
    return header[:start] + (about[name] + [""] * len(header))[start : len(header)]


def _are_words(cells: list[str]) -> bool:
    return any(len(c) > 3 and not is_undetected(c) for c in cells) and not _share_of_numbers(cells)


def _share_of_numbers(cells: list[str]) -> float:
    filled = [cell.replace(",", ".") for cell in cells if cell][:200]
    return sum(not math.isnan(Notation().number(cell)) for cell in filled) / max(len(filled), 1)
