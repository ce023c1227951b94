"""Find the table in lines of text: its separator, its header and its rows."""

import csv
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.data.column_names import NameTest
from stabcore.readers.blocks import find_block, named_apart
from stabcore.readers.cells import Notation, tidy
from stabcore.readers.grid import Grid, build_grid
from stabcore.readers.options import Options
from stabcore.readers.source import Line, Source
from stabcore.readers.vendors import DIRECTIVE, PLAIN, ROW_ABOUT_COLUMNS, Vendor, recognise

SEPARATORS = "\t;,|"
QUOTED = re.compile(r'"[^"]*"')
# The layout is judged from the top left corner of the file.
HEAD_ROWS, HEAD_CELLS, HEAD_CHARACTERS = 200, 300, 1 << 20
FEWEST_HEAD_ROWS = 4
MOST_COMMENTS = 5000


def find_separator(lines: Iterator[Line]) -> str:
    """The one that cuts the most lines into equally many cells. Spaces are the last resort."""
    head = _head(line for line in lines if line[1].strip())
    texts = [text for _, text in head if not text.startswith("#")] or [""]
    texts = [QUOTED.sub("q", text) if '"' in text else text for text in texts]

    def agreement(counts: Iterable[int]) -> float:
        tally = Counter(counts)
        # R writes a header that is one cell short.
        scores = (lines + min(tally[count - 1], 1) / 2 for count, lines in tally.items() if count)
        return max(scores, default=0)

    scores = {
        each: agreement(text.count(each) if each in text else 0 for text in texts)
        for each in SEPARATORS
    }
    best = max(scores, key=scores.__getitem__)
    if scores[best] > len(texts) / 2:
        return best
    if all("\t" in text for text in texts):
        return "\t"
    spaces = agreement(max(len(text.split(maxsplit=HEAD_CELLS)) - 1, 0) for text in texts)
    return " " if spaces > scores[best] + 1 else best


def unquoted(lines: Iterator[Line], separator: str) -> Iterator[Line]:
    """Resolve the quotes, leaving a NUL for each separator inside a cell. Spaces become tabs."""
    for number, text in lines:
        if separator == " " and '"' not in text:
            text = "\t".join(text.split())
        elif '"' in text:
            # Mostly only a name at the start is quoted, and the numbers behind it can pass.
            end = text.find(separator, text.rfind('"'))
            following: Iterable[str] = ()
            if text.count('"') % 2 and not text.startswith("#"):
                end, following = -1, (f" {more}" for _, more in lines)
            end = len(text) if end < 0 or separator == " " else end
            reader = csv.reader(
                itertools.chain([text[:end].strip(" ")], following),
                delimiter=separator,
                skipinitialspace=True,
                strict=bool(following),
            )
            try:
                text = joined(next(reader), separator.replace(" ", "\t")) + text[end:]
            except csv.Error as error:
                message = f"Row {number} has a quote that is not closed properly: {error}."
                raise InputError("unreadable-file", message, row=number) from error
        yield number, text


def joined(cells: Iterable[str], separator: str) -> str:
    return separator.join(cell.replace(separator, "\0") for cell in cells).replace("\n", " ")


def split(text: str, separator: str, most: int = -1) -> list[str]:
    cells = text.split(separator, most)[: None if most < 0 else most]
    if "\0" in text:
        cells = [cell.replace("\0", separator) for cell in cells]
    return list(map(str.strip if text.isascii() else tidy, cells))


def read_grid(
    rows: Iterator[Line],
    separator: str,
    notation: Notation | None,
    is_verbatim: NameTest,
    source: Source,
    options: Options | None = None,
) -> Grid:
    """Skip titles, comments, empty rows and the empty columns on the left.

    With `options`, the table is one of values, and may be a vendor's.
    """
    has_content = re.compile(rf"[^\s{separator}]").search
    is_more_than_dashes = re.compile(rf"[^-\s{separator}]").search
    rows = (row for row in rows if is_more_than_dashes(row[1]))
    head = _head(rows, at_least=(options and options.header_row) or 0)
    if not head:
        raise InputError("empty-dataset", "The file is empty.")
    vendor, stated = _declared(head, separator, options) if options else (PLAIN, None)
    about = _rows_about_columns(head, stated, separator)
    head = [row for row in head if not ROW_ABOUT_COLUMNS.match(row[1])] or head
    corner = [split(text, separator, HEAD_CELLS) for _, text in head]
    at = _find_header(corner) if stated is None else min(stated, len(head) - 1)
    at, block, n_described = (at, [], 0) if vendor.name or not options else find_block(corner, at)
    for place in block:
        cells = split(head[place][1], separator)
        about[cells[n_described - 1]] = [""] * n_described + cells[n_described:]
    start = max([at, *block]) + 1
    below = [
        (text, cells)
        for (_, text), cells in zip(head[start:], corner[start:], strict=True)
        if any(cells[1:]) and not cells[0].startswith(DIRECTIVE)
    ]
    source.limits.check("columns", head[at][1].count(separator) + 1)
    header = _fit(split(head[at][1], separator), [text for text, _ in below], separator)
    if block and block[0] < at:
        header = named_apart(header, n_described, about)
    margin = min(
        next((column for column, cell in enumerate(cells) if cell), 0)
        for cells in (header, *(cells for _, cells in below))
    )
    header = header[margin:]
    if header[0].startswith("#"):
        header[0] = header[0].lstrip("# ")
    notes: list[str] = []
    is_skipped = re.compile(vendor.skipped_rows or "", re.IGNORECASE).match

    def body() -> Iterator[Line]:
        for number, text in itertools.chain(head[start:], rows):
            if vendor.skipped_rows and is_skipped(
                text[:HEAD_CELLS].replace(separator, "\t") + "\t"
            ):
                continue
            if vendor.has_short_rows and separator in text:
                text += separator * (len(header) - 1 - text.count(separator))
            if not margin and separator in text and text[-1].isdigit() and text[0].isalnum():
                yield number, text
                continue
            *outside, text = text.split(separator, margin)
            end = text.find(separator)
            name = text[: end if end >= 0 else None].replace("\0", separator).strip()
            is_alone = end < 0 or not has_content(text, end)
            if aside := "".join(outside).strip():
                if name or not is_alone:
                    message = f"Row {number} has a cell to the left of the table."
                    raise InputError("ragged-row", message, row=number)
                notes.append(aside[:60])
            elif name.startswith("#") and (is_alone or name.startswith(("# ", DIRECTIVE))):
                continue
            elif is_alone and (end < 0 or " " in name):
                notes.append(name[:60])
            else:
                yield number, text

    sample = (cell for _, cells in below for cell in cells[margin + 1 : margin + 50])
    notation = notation or Notation.seen_in(sample, separator)
    grid = build_grid(header, body(), separator, notation, is_verbatim, source)
    grid.vendor, grid.n_index, blanks = vendor, max(n_described - margin, 0), [""] * len(header)
    grid.about = {name: (cells[margin:] + blanks)[: len(header)] for name, cells in about.items()}
    if notes:
        message = f"Rows with a single cell were skipped as notes: {listing(notes)}."
        grid.warnings.append(Notice(code="skipped_rows", count=len(notes), message=message))
    return grid


def _declared(head: list[Line], separator: str, options: Options) -> tuple[Vendor, int | None]:
    """The vendor, and the header's place if it or the caller states that."""
    vendor, at = recognise(text.replace(separator, "\t") for _, text in head)
    if options.orientation not in (None, vendor.orientation):
        vendor, at = PLAIN, None
    if options.header_row:
        at = next((at for at, row in enumerate(head) if row[0] == options.header_row), None)
        if at is None:
            message = f"Row {options.header_row} is empty, or not near the top of the file."
            raise InputError("invalid-field", message, pointer="/header_row")
    return vendor, at


def _rows_about_columns(head: list[Line], at: int | None, separator: str) -> dict[str, list[str]]:
    """A vendor's rows, and those above a stated header, whose first filled cell is their name."""
    about = {}
    for place, (_, text) in enumerate(head):
        if found := ROW_ABOUT_COLUMNS.match(text):
            about[found[1]] = split(found[2], separator)
        elif place < (at or 0) and not text.startswith("#"):
            cells = split(text, separator)
            if len(filled := [column for column, cell in enumerate(cells) if cell]) > 2:
                name, cells[filled[0]] = cells[filled[0]], ""
                about[name] = cells
    return about


def _head(lines: Iterator[Line], at_least: int = 0) -> list[Line]:
    head: list[Line] = []
    rows = characters = 0
    for line in lines:
        head.append(line)
        characters += len(line[1])
        # Titles and comments are short, and must not crowd out the table.
        rows += not line[1].startswith("#") and len(line[1]) * HEAD_ROWS >= characters
        rows *= line[0] >= at_least
        if (
            rows >= HEAD_ROWS
            or len(head) > MOST_COMMENTS
            or (rows >= FEWEST_HEAD_ROWS and characters > HEAD_CHARACTERS)
            or characters > 64 * HEAD_CHARACTERS
        ):
            break
    return head


def _find_header(corner: list[list[str]]) -> int:
    """The first row that is about as full as the table."""
    filled = [sum(map(bool, cells)) for cells in corner]
    plain = [at for at, cells in enumerate(corner) if not cells[0].startswith("#")]
    fullest = max((filled[at] for at in plain), default=0)
    for at, cells in enumerate(corner):
        after = next((each for each in plain if each > at), None)
        if after is None:
            if plain and at == plain[-1] and filled[at] == fullest > 1:
                return at
        elif cells[0].startswith("#"):
            # QIIME and NumPy put a `#` before the header; comments may stand on either side.
            is_last = at + 1 == after or not cells[0].startswith("# ")
            if filled[at] >= max(fullest, 2) and is_last and not _is_names(corner, after):
                return at
        elif filled[at] > fullest / 2 or (fullest == 2 and filled[after] == 2):
            is_title = filled[at] < filled[after] - (filled[at] > 2) and _is_names(corner, after)
            if not is_title or _lacks_only_a_corner(cells, corner[after]):
                return at
    message = (
        "No table was found: a header, then rows whose cells are separated by commas, semicolons, "
        "tabs or spaces. If it has a header, give its row in the field `header_row`."
    )
    raise InputError("unreadable-file", message)


def _lacks_only_a_corner(cells: list[str], below: list[str]) -> bool:
    own, under = ([at for at, cell in enumerate(row) if cell] for row in (cells, below))
    return own == under[1:]


def _is_names(corner: list[list[str]], at: int) -> bool:
    """Whether a row holds no number, and no word that comes again beside or below it."""
    names = [cell for cell in corner[at] if cell]
    below = {cell for cells in corner[at + 1 :] for cell in cells}
    notations = Notation(".", certain=True), Notation(",", certain=True)
    return (
        len(set(names)) == len(names)
        and below.isdisjoint(names)
        and all(math.isnan(each.number(name)) for name in names for each in notations)
    )


def _fit(header: list[str], body: list[str], separator: str) -> list[str]:
    """Give R's short header its corner, and drop the separators that only the header ends in."""
    widths = Counter(text.count(separator) + 1 for text in body)
    width = max(widths, key=widths.__getitem__, default=len(header))
    # Rows that all end in a separator are not one cell longer.
    if width == len(header) + 1 and not all(text.rstrip(" ").endswith(separator) for text in body):
        return ["", *header]
    return header if any(header[width:]) else header[:width]
