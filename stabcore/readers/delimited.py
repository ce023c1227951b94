"""Read CSV or TSV with a header, a row a sample, and the sample ids in the first column."""

import csv
import gzip
import io
import itertools
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from stabcore.arrays import Floats
from stabcore.dataset import Dataset
from stabcore.errors import InputError
from stabcore.model import Notice, listing

GZIP_MAGIC = b"\x1f\x8b"
LABEL_NAMES = {"class", "label"}
MISSING = {"", "na", "n/a", "nan", "null"}

Rows = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    warnings: list[Notice]


def read_table(file: IO[bytes], *, label: str | None = None) -> Reading:
    """Read a seekable file, gzipped or not. `label` names the column that holds the classes."""
    try:
        return _read(_rows(file), label)
    except UnicodeDecodeError as error:
        raise InputError("unreadable-file", "The file is not CSV or TSV text in UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        message = f"The gzip file is damaged or cut short: {error}."
        raise InputError("unreadable-file", message) from error


def _rows(file: IO[bytes]) -> Rows:
    """Yield each row that is not blank, with its line number."""
    zipped = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
    file.seek(0)
    text = io.TextIOWrapper(
        gzip.GzipFile(fileobj=file, mode="rb") if zipped else file, "utf-8-sig", newline=""
    )
    first = text.readline()
    lines = itertools.chain([first], text)
    reader = csv.reader(lines, delimiter="\t" if "\t" in first else ",", strict=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if cells)
    except csv.Error as error:
        message = f"Row {reader.line_num} is not valid CSV or TSV: {error}."
        raise InputError("unreadable-file", message, row=reader.line_num) from error


def _read(rows: Rows, label: str | None) -> Reading:
    header_row, header = next(rows, (1, []))
    header = [name.strip() for name in header]
    _check_header(header, header_row)
    label_at = _find_label(header, label)
    label = header[label_at]
    features = header[1:label_at] + header[label_at + 1 :]
    row_of: dict[str, int] = {}
    labels: list[str] = []

    def samples() -> Iterator[Floats]:
        for row, cells in rows:
            if len(cells) != len(header):
                message = f"Row {row} has {len(cells)} cells, but the header has {len(header)}."
                raise InputError("ragged-row", message, row=row)
            labels.append(_text(cells.pop(label_at), "label", row, label))
            sample = _text(cells[0], "sample id", row, header[0])
            if row_of.setdefault(sample, row) != row:
                message = f"Rows {row_of[sample]} and {row} both have the sample id {sample!r}."
                raise InputError("repeated-name", message, row=row, column=header[0])
            yield _numbers(cells[1:], features, row)

    # `fromiter` grows one buffer, where stacking rows would hold the matrix twice.
    values = np.fromiter(samples(), dtype=np.dtype((np.float64, (len(features),))))
    try:
        dataset = Dataset.build(values, features=features, samples=list(row_of), labels=labels)
    except InputError as error:
        # Its pointer is into a JSON upload. Name the place in the file instead.
        column = label if error.pointer == "/labels" else error.column
        raise InputError(error.kind, str(error), column=column) from error
    return Reading(dataset, _doubt_ids(list(row_of), header[0]))


def _check_header(header: list[str], row: int) -> None:
    if len(header) < 3:
        message = (
            "The header needs a column of sample ids, one of labels and at least one feature, "
            f"separated by commas or tabs. It has {len(header)}."
        )
        raise InputError("empty-dataset", message, row=row)
    if "" in header[1:]:
        message = f"Column {header.index('', 1) + 1} has no name in the header."
        raise InputError("empty-cell", message, row=row)
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        message = f"Names of columns must be unique; repeated: {listing(repeated)}."
        raise InputError("repeated-name", message, row=row, column=repeated[0])


def _find_label(header: list[str], label: str | None) -> int:
    if label is None:
        found = [at for at, name in enumerate(header) if name.lower() in LABEL_NAMES]
        problem = "Name the column of classes in the field `label`"
    else:
        found = [at for at, name in enumerate(header) if name == label]
        problem = f"There is no column {label!r}"
    if found == [0]:
        message = f"The first column must hold the sample ids, but it is the label, {header[0]!r}."
    elif len(found) != 1:
        message = f"{problem}. The columns are {listing(header)}."
    else:
        return found[0]
    raise InputError("no-label-column", message, pointer="/label")


def _text(cell: str, role: str, row: int, column: str) -> str:
    if cell.strip() in ("", "NA"):
        message = f"Row {row} has no {role} in column {column!r}."
        raise InputError("empty-cell", message, row=row, column=column)
    return cell.strip()


def _numbers(cells: list[str], features: list[str], row: int) -> Floats:
    try:
        values = np.array(cells, dtype=np.float64)
        if not np.isinf(values).any() and "_" not in "".join(cells):
            return values
    except ValueError:
        pass
    numbers = [_number(cell) for cell in cells]
    if None in numbers:
        at = numbers.index(None)
        message = f"Row {row}, column {features[at]!r} holds {cells[at]!r}, not a finite number."
        raise InputError("not-a-number", message, row=row, column=features[at])
    return np.array(numbers)


def _number(cell: str) -> float | None:
    if cell.strip().lower() in MISSING:
        return np.nan
    try:
        value = float(cell)
    except ValueError:
        return None
    # Python reads "1_2" as twelve, which no table means.
    return None if "_" in cell or abs(value) == np.inf else value


def _doubt_ids(samples: list[str], column: str) -> list[Notice]:
    """A table with no id column would lose its first feature in silence."""
    if any(_number(sample) is None for sample in samples) or all(map(str.isdigit, samples)):
        return []
    message = f"The first column, {column!r}, was read as sample ids but looks like measurements."
    return [Notice(code="numeric_sample_ids", message=message)]
