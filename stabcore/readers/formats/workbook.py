"""Workbooks: xlsx, xlsb, xls and ods."""

import itertools
import math
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from stabcore.base.errors import InputError
from stabcore.base.layout import Format
from stabcore.base.model import listing
from stabcore.base.problems import Offer
from stabcore.readers.cells import Notation
from stabcore.readers.delimited import HEAD_CELLS, HEAD_ROWS, joined
from stabcore.readers.options import DecimalMark
from stabcore.readers.source import Line, Source, parsing

# What a cell takes in a worksheet's XML, or in the library's memory, with room to spare.
BYTES_A_CELL = 64
MEMBERS: dict[str, Format] = {"workbook.xml": "xlsx", "workbook.bin": "xlsb", "content.xml": "ods"}
NOTES = re.compile(r"read.?me|notes?|info(rmation)?|about|legend|instructions?|contents", re.I)
LONGEST_NAME = 60
# The library allocates the rectangle around all cells, up to 3 GB for a tiny file, and ends the
# process if that fails. So a process with little memory tries first, and prints the largest size.
TRIAL = """
import contextlib, io, sys
from python_calamine import CalamineWorkbook
memory, wanted = int(sys.argv[1]), sys.argv[2]
if sys.platform == "linux":
    import resource
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
workbook, sizes = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read())), [0]
for name in workbook.sheet_names:
    try:
        if wanted in ("''", ascii(name.casefold())):
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            sizes.append(sheet.height * sheet.width)
    except Exception as error:
        if isinstance(error, MemoryError) or "limit exceeded" in str(error):
            sizes.append(sys.maxsize)
print(max(sizes))
"""


class Worksheet:
    """The worksheet of this `name`, or else the only table `besides` another."""

    def __init__(self, source: Source, name: str | None, besides: str | None = None) -> None:
        with parsing("a workbook"):
            self.format = _checked_format(source, name)
            source.file.seek(0)
            workbook = CalamineWorkbook.from_filelike(source.file)
            self.name = _choose(workbook, name, besides)
            has_merges = self.format != "ods"
            self._sheet = workbook.get_sheet_by_name(self.name, load_merged_cells=has_merges)
            self._merged = sorted(self._sheet.merged_cell_ranges) if has_merges else []
        source.most_lines = self._sheet.height

    def notation(self, decimal: DecimalMark | None) -> Notation:
        """Only numbers that were saved as text have a decimal mark."""
        texts = (cell for cell in _corner(self._sheet) if isinstance(cell, str))
        return Notation.stated(decimal) if decimal else Notation.seen_in(texts, "\t")

    def rows(self, mark: str) -> Iterator[Line]:
        def text(cell: Any) -> str:
            if isinstance(cell, float):
                return repr(cell).removesuffix(".0").replace(".", mark)
            return str(cell).upper() if isinstance(cell, bool) else str(cell)

        for number, cells in enumerate(self._unmerged(), 1):
            yield number, joined(map(text, cells), "\t")

    def _unmerged(self) -> Iterator[list[Any]]:
        """A merged cell fills its range, unless it is a heading or a note across the table."""
        sheet: Any = self._sheet
        waiting = self._merged[::-1]
        above: dict[int, tuple[int, Any]] = {}
        is_body = False
        for row, cells in enumerate(sheet.iter_rows() if sheet.height else ()):
            margin, filled = sheet.total_width + 1 - len(cells), 0
            while waiting and waiting[-1][0][0] <= row:
                (_, left), (bottom, right) = waiting.pop()
                is_note = left < right and left <= sheet.start[1]
                if is_body and not is_note and max(filled, margin) <= left < margin + len(cells):
                    filled = min(right + 1, margin + len(cells))
                    columns = range(left - margin, filled - margin)
                    above |= dict.fromkeys(columns, (bottom, cells[left - margin]))
            above = {column: each for column, each in above.items() if each[0] >= row}
            for column, (_, value) in above.items():
                cells[column] = value
            is_body = is_body or 2 * (len(cells) - cells.count("")) > sheet.width
            yield cells


def _corner(sheet: Any) -> list[Any]:
    rows = itertools.islice(sheet.iter_rows(), HEAD_ROWS) if sheet.height else ()
    return [cell for cells in rows for cell in cells[:HEAD_CELLS]]


def _choose(workbook: CalamineWorkbook, name: str | None, besides: str | None) -> str:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    shapes: dict[str, tuple[int, int]] = {}
    if name is not None:
        found = [each.name for each in sheets if each.name.casefold() == name.casefold()]
    else:
        found = []
        notes: list[str] = []
        for title in (each.name for each in sheets if each.visible == SheetVisibleEnum.Visible):
            if (sheet := workbook.get_sheet_by_name(title, load_merged_cells=False)).height:
                is_aside = _is_notes(sheet) or title.casefold() == (besides or "").casefold()
                shapes[title] = sheet.height, sheet.width
                (notes if is_aside else found).append(title)
        if not (found := found or notes):
            raise InputError("empty-dataset", "The workbook is empty.")
    if len(found) == 1:
        return found[0]
    choices = found or [each.name for each in sheets]
    problem = "has several worksheets" if name is None else f"has no worksheet {name!r}"
    raise InputError(
        "ambiguous-sheet" if name is None else "unknown-sheet",
        f"The workbook {problem}. Name one of {listing(choices, 20)} in the field `sheet`.",
        pointer="/sheet",
        candidates=choices[:100],
        choices=[
            Offer(fields={"sheet": title}, description=f"{title}: {rows:,} rows, {width:,} columns")
            for title, (rows, width) in sorted(shapes.items(), key=lambda each: -math.prod(each[1]))
            if title in found
        ],
    )


def _is_notes(sheet: Any) -> bool:
    cells = _corner(sheet)
    is_prose = all(isinstance(c, str) for c in cells) and max(map(len, cells)) > LONGEST_NAME
    return bool(min(sheet.height, sheet.width) < 2 or is_prose or NOTES.fullmatch(sheet.name))


def _checked_format(source: Source, name: str | None) -> Format:
    limits, size = source.limits, source.size
    format: Format | None = "xls"
    if source.magic.startswith(b"PK"):
        with zipfile.ZipFile(source.file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            members = {path.rpartition("/")[2] for path in archive.namelist()}
        format = next((kind for member, kind in MEMBERS.items() if member in members), None)
        if not format:
            message = "The file is a zip archive, and no workbook. Upload the table inside it."
            if {"VERSION", "metadata.yaml"} <= members:
                message = (
                    "The file is a QIIME 2 artifact (qza), which is not read. Run "
                    "`qiime tools export`, and upload the feature-table.biom that it writes."
                )
            raise InputError("unreadable-file", message)
    limits.check("file_bytes", size)
    limits.check("worksheet_cells", size // BYTES_A_CELL)
    source.file.seek(0)
    memory = (256 << 20) + BYTES_A_CELL * limits.worksheet_cells + 2 * source.size
    command = [sys.executable, "-P", "-c", TRIAL, str(memory), ascii((name or "")[:99].casefold())]
    trial = subprocess.run(command, input=source.file.read(), capture_output=True, check=False)
    if trial.returncode > 0 and b"MemoryError" not in trial.stderr:
        raise InputError("unreadable-file", "The workbook is damaged, or has a password.")
    limits.check("worksheet_cells", sys.maxsize if trial.returncode else int(trial.stdout))
    return format or "xlsx"
