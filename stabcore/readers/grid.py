"""The cells under a header, before anyone knows which way round they are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.data.column_names import NameTest
from stabcore.kernels.arrays import CHUNK_CELLS, Flags, Floats, Ints
from stabcore.readers.cells import POOL, Notation, Vocabulary, spelled
from stabcore.readers.options import Options
from stabcore.readers.source import Line, Source
from stabcore.readers.vendors import PLAIN, Vendor

CHUNK_CHARACTERS = 1 << 21


@dataclass
class Grid:
    """Few cells are text, so their codes are a sparse matrix beside the numbers."""

    header: list[str]
    values: Floats
    """NaN wherever a cell is no number."""
    codes: sparse.csr_array
    vocabulary: Vocabulary
    lines: list[int]
    """Each row's number in the file."""
    warnings: list[Notice] = field(default_factory=list)
    vendor: Vendor = PLAIN
    about: dict[str, list[str]] = field(default_factory=dict)
    """Rows beside the header that describe the columns, by name."""
    n_index: int = 0
    """How many of the first columns the format itself sets apart as no data."""
    unread: list[str] = field(default_factory=list)
    """Columns that hold lists or records, and are not in the grid."""

    limits: list[str] = field(default_factory=list)
    """The numbers with a mark that `read_limits` found."""

    def first_of(self, wanted: Sequence[str]) -> int | None:
        """The column of the first of these names that the header has."""
        header = [name.casefold() for name in self.header] if wanted else []
        folded = (name.strip().casefold() for name in wanted)
        return next((header.index(name) for name in folded if name in header), None)

    def find(self, option: str, options: Options) -> int | None:
        """The column that the caller names in this option, or else the vendor."""
        name = getattr(options, option)
        at = self.first_of([name] if name else getattr(self.vendor, option))
        if name and at is None:
            choices = list(filter(None, self.header[:100]))
            message = f"There is no column {name!r}. Choose from {listing(choices, 20)}."
            raise InputError("unknown-column", message, pointer=f"/{option}", candidates=choices)
        return at

    @cached_property
    def stub(self) -> list[str]:
        """The first column, which names the rows."""
        return self.column(0)

    @cached_property
    def words(self) -> tuple[Ints, Ints, Ints]:
        """Row, column and code of each cell that is neither a number nor missing, row by row."""
        at = np.flatnonzero(self.vocabulary.are_words(self.codes.data))
        rows = np.searchsorted(self.codes.indptr, at, side="right") - 1
        columns, codes = self.codes.indices[at], self.codes.data[at]
        is_word = np.isnan(self.values[rows, columns])
        return rows[is_word], columns[is_word], codes[is_word]

    def read_limits(self) -> None:
        """Read `<0.05` and `*715.3` as those numbers. `<50` and `>50` alone are two classes."""
        rows, columns, codes = self.words
        distinct, at = np.unique(codes, return_inverse=True)
        texts = [self.vocabulary.texts[code] for code in distinct.tolist()]
        numbers = np.array([self.vocabulary.notation.limit(text) for text in texts])[at]
        if not (is_limit := np.isfinite(numbers)).any():
            return
        is_plain = np.isfinite(self.values)
        for axis, places in enumerate((columns, rows)):
            is_read = np.asarray(is_plain.any(axis=axis))
            # A feature may lie below its limit in every sample.
            owners = np.unique(np.stack([places, codes])[:, is_limit], axis=1)[0]
            is_read |= np.bincount(owners, minlength=len(is_read)) == 1
            is_limit &= is_read[places]
        self.values[rows[is_limit], columns[is_limit]] = numbers[is_limit]
        self.limits = sorted({texts[each] for each in at[is_limit].tolist()})
        del self.words

    def column(self, at: int) -> list[str]:
        return self._texts(self._codes_by_column, at, self.values[:, at])

    def row(self, at: int) -> list[str]:
        return self._texts(self.codes, at, self.values[at])

    def refusal(self, row: int, column: int) -> InputError:
        text = self.vocabulary.texts[self.codes[row, column]]
        return self.vocabulary.notation.refusal(text, self.lines[row], self.header[column])

    @cached_property
    def _codes_by_column(self) -> sparse.csc_array:
        return self.codes.tocsc()

    def _texts(self, compressed: sparse.csr_array, at: int, numbers: Floats) -> list[str]:
        stored = slice(*compressed.indptr[at : at + 2])
        codes = np.zeros(len(numbers), dtype=np.int32)
        codes[compressed.indices[stored]] = compressed.data[stored]
        pairs = zip(codes.tolist(), numbers.tolist(), strict=True)
        return [self.vocabulary.texts[code] if code else spelled(number) for code, number in pairs]


def build_grid(
    header: list[str],
    rows: Iterable[Line],
    separator: str,
    notation: Notation,
    is_verbatim: NameTest,
    source: Source,
) -> Grid:
    """Parse rows in which a NUL stands for a separator inside a cell.

    The first column, and each row or column whose name `is_verbatim`, keeps its spelling.
    """
    width, limits = len(header), source.limits
    limits.check("columns", width)
    vocabulary = Vocabulary(notation, limits, separator)
    verbatim_columns = np.array([True, *(bool(is_verbatim(name)) for name in header[1:])])
    # Room for as many rows as the file can have. What stays untouched takes no memory.
    matrix = np.empty((min(source.most_lines, limits.cells // width), width))
    codes: list[sparse.csr_array] = []
    lines: list[int] = []

    for chunk in _chunks(rows, max(1, CHUNK_CELLS // width)):
        lines += [number for number, _ in chunk]
        limits.check("cells", len(lines) * width)
        texts = [_fitted(row, separator, width) for row in chunk]
        names = (text[: text.find(separator)].replace("\0", separator).strip() for text in texts)
        verbatim_rows = np.array([bool(is_verbatim(name)) for name in names])
        is_verbatim_cell = (verbatim_rows[:, None] | verbatim_columns).ravel()
        values = matrix[len(lines) - len(chunk) : len(lines)]
        codes.append(_parse(separator.join(texts), separator, is_verbatim_cell, values, vocabulary))
    if not lines:
        raise InputError("empty-dataset", "The table has a header but no rows.")
    return Grid(header, matrix[: len(lines)], sparse.vstack(codes, format="csr"), vocabulary, lines)


def _chunks(rows: Iterable[Line], most_rows: int) -> Iterator[list[Line]]:
    chunk: list[Line] = []
    characters = 0
    for row in rows:
        chunk.append(row)
        characters += len(row[1])
        if len(chunk) == most_rows or characters > CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _fitted(row: Line, separator: str, width: int) -> str:
    """The row without empty cells past the last column."""
    number, text = row
    if surplus := text.count(separator) + 1 - width:
        fitted, *rest = text.rsplit(separator, max(surplus, 0))
        if surplus < 0 or "".join(rest).strip():
            found = width + surplus
            message = f"Row {number} has {found} cells, but the header has {width}."
            raise InputError("ragged-row", message, row=number)
        return fitted
    return text


def _parse(
    text: str, separator: str, is_verbatim: Flags, values: Floats, vocabulary: Vocabulary
) -> sparse.csr_array:
    """Fill `values`, and return the codes of the cells that are text. Arrow reads the numbers."""
    cells, flat = _cells(text, separator), values.reshape(-1)
    flat[:] = np.nan
    mark = vocabulary.notation.mark
    try:
        # Mostly, what ends in a digit is a number, and that is far cheaper to see.
        is_number = _end_in_digits(cells) & ~is_verbatim
        flat[is_number] = _numbers(_taken(cells, is_number), mark)
    except pa.ArrowInvalid:
        plain = rf"^[-+]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+]?\d+)?$"
        is_number = _matches(cells, plain) & ~is_verbatim
        flat[is_number] = _numbers(_taken(cells, is_number), mark)
    # 1e999 goes on as a word, to be refused with its place. The usual gaps need no code.
    is_text = ~np.isfinite(flat)
    is_text[is_text] = is_verbatim[is_text] | ~_matches(_taken(cells, is_text), "^(NA|NaN)?$")
    codes, flat[is_text] = vocabulary.encode(_taken(cells, is_text))
    places = np.divmod(np.flatnonzero(is_text), values.shape[1])
    return sparse.csr_array((codes, places), shape=values.shape)


def _cells(text: str, separator: str) -> pa.Array:
    data = text.encode()
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(separator))
    packed, bounds = data.translate(None, separator.encode()), np.zeros(len(ends) + 2, np.int32)
    bounds[1:-1], bounds[-1] = ends - np.arange(len(ends)), len(packed)
    cells = pa.StringArray.from_buffers(len(ends) + 1, pa.py_buffer(bounds), pa.py_buffer(packed))
    return pc.ascii_trim(cells, " ", memory_pool=POOL) if " " in text else cells


def _end_in_digits(cells: pa.Array) -> Flags:
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(cells) + 1)
    last = np.frombuffer(data if bounds[-1] else b" ", np.uint8).take(bounds[1:] - 1, mode="clip")
    return (last >= ord("0")) & (last <= ord("9")) & (np.diff(bounds) > 0)


def _numbers(cells: pa.Array, mark: str) -> Floats:
    if mark != ".":
        # Beside decimal commas, a point groups thousands or is an error, so it must not parse.
        cells = pc.replace_substring(cells, ".", "_", memory_pool=POOL)
        cells = pc.replace_substring(cells, mark, ".", memory_pool=POOL)
    return np.asarray(np.from_dlpack(pc.cast(cells, pa.float64(), memory_pool=POOL)), np.float64)


def _matches(cells: pa.Array, pattern: str) -> Flags:
    found = pc.match_substring_regex(cells, pattern, memory_pool=POOL)
    return np.from_dlpack(pc.cast(found, pa.uint8(), memory_pool=POOL)).astype(np.bool_)


def _taken(cells: pa.Array, wanted: Flags) -> pa.Array:
    bits = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    mask = pa.Array.from_buffers(pa.bool_(), len(wanted), [None, bits])
    return pc.filter(cells, mask, memory_pool=POOL)
