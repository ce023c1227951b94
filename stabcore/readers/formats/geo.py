"""GEO series matrices: `!Sample_` lines that describe the samples, then a table of features."""

import re
from collections.abc import Iterator
from itertools import islice

from stabcore.base.errors import InputError
from stabcore.readers import names
from stabcore.readers.annotations import SampleSheet
from stabcore.readers.cells import Notation
from stabcore.readers.delimited import read_grid, split, unquoted
from stabcore.readers.options import Options
from stabcore.readers.raw_table import MOST_FIELDS, RawTable
from stabcore.readers.sorting import Declared, to_raw
from stabcore.readers.source import Line, Source

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
DESCRIPTIVE = ("title", "source_name_ch1", "source_name_ch2")
# Some submitters pack several into one cell: `state: case; sex: F`.
NEXT_CHARACTERISTIC = re.compile(r"[;,] ?(?=[A-Za-z][^:;,]{0,40}: )")


def read_geo(source: Source, options: Options) -> RawTable:
    lines = source.lines()
    described = _described(source, lines)
    rows = unquoted(_until_end(lines), "\t")
    try:
        grid = read_grid(
            rows,
            "\t",
            options.decimal and Notation.stated(options.decimal),
            lambda _: False,
            source,
        )
    except InputError as error:
        if error.kind != "empty-dataset":
            raise
        message = (
            "The series matrix holds no values, as is usual for sequencing. Upload the counts "
            "from the series' supplementary files, and send this file in `annotations`."
        )
        raise InputError("empty-dataset", message) from error
    raw = to_raw(grid, "geo", "features_in_rows", options, None, Declared())
    raw.fields |= _fields(described, raw.samples, names.folded(options.chosen_names))
    # Submitters write `n/a` for a real level, such as the cell line of untreated animals.
    raw.real_levels = frozenset({"n/a"})
    return raw


def read_geo_sheet(source: Source, options: Options) -> SampleSheet:
    """A table of counts may call its samples by their accessions, titles or descriptions."""
    described = _described(source, source.lines())
    ids = _accessions(described)
    columns = {"geo_accession": ids} | _fields(described, ids, names.folded(options.chosen_names))
    remarks = [cells for key, *cells in described if key == "!Sample_description"]
    for at, cells in enumerate(each for each in remarks if len(set(each)) == len(each) == len(ids)):
        own = [re.sub("^[A-Za-z ]{1,30}: ", "", cell) for cell in cells]
        columns.setdefault(f"description {at + 1}", own)
    return SampleSheet(columns, list(range(1, len(ids) + 1)))


def has_values(source: Source) -> bool:
    lines = source.lines()
    _described(source, lines)
    return len(list(islice(_until_end(lines), 2))) == 2


def _described(source: Source, lines: Iterator[Line]) -> list[list[str]]:
    """The lines about the samples. It reads up to the table."""
    source.check_cells("\t")
    described = []
    for line in lines:
        if line[1].startswith(BEGIN):
            break
        if line[1].startswith("!Sample_"):
            described.append(split(next(unquoted(iter([line]), "\t"))[1], "\t"))
            source.limits.check("distinct_texts", len(described) * len(described[-1]))
    return described


def _accessions(described: list[list[str]]) -> list[str]:
    return next((cells for key, *cells in described if key == "!Sample_geo_accession"), [])


def _until_end(lines: Iterator[Line]) -> Iterator[Line]:
    for line in lines:
        if line[1].startswith(END):
            return
        yield line
    raise InputError("unreadable-file", f"The series matrix is cut short: it has no {END}.")


def _fields(
    described: list[list[str]], samples: list[str], named: set[str]
) -> dict[str, list[str]]:
    """Each cell names its characteristic, as a line can mix several. Other lines are `named`."""
    accessions = _accessions(described)
    if not names.folded(samples) <= names.folded(accessions):
        message = "The table has samples that the line !Sample_geo_accession lacks."
        raise InputError("shape-mismatch", message)
    fields: dict[str, dict[str, str]] = {}
    spelling: dict[str, str] = {}
    for key, *cells in described:
        key = key.removeprefix("!Sample_")
        is_characteristic = key.startswith("characteristics")
        if not (is_characteristic or key in DESCRIPTIVE or key.casefold() in named):
            continue
        for sample, cell in zip(accessions, cells, strict=False):
            is_keyed = is_characteristic and ":" in cell
            for part in NEXT_CHARACTERISTIC.split(cell) if is_keyed else [cell]:
                name, value = part.split(":", 1) if is_keyed and ":" in part else (key, part)
                name = name.strip() + " (ch2)" * (key == "characteristics_ch2")
                name = spelling.setdefault(re.sub(r"[\s_]+", " ", name.casefold()), name)
                if part and (name in fields or len(fields) < MOST_FIELDS):
                    known = fields.setdefault(name, {})
                    parts = known.get(sample.casefold()), value.strip()
                    known[sample.casefold()] = "; ".join(filter(None, parts))
    return {
        name: [known.get(sample.casefold(), "") for sample in samples]
        for name, known in fields.items()
    }
