"""Hand a file to its format's reader."""

import io
from contextlib import AbstractContextManager, nullcontext
from os import PathLike, fspath
from typing import IO

from stabcore.base.errors import InputError
from stabcore.base.layout import Format
from stabcore.base.model import Notice
from stabcore.data import column_names
from stabcore.readers.annotations import ClassList, SampleSheet
from stabcore.readers.cells import Notation
from stabcore.readers.delimited import find_separator, read_grid, unquoted
from stabcore.readers.formats.adat import adat_rows
from stabcore.readers.formats.arff import read_arff
from stabcore.readers.formats.biom import read_biom
from stabcore.readers.formats.gct import read_gct
from stabcore.readers.formats.geo import read_geo, read_geo_sheet
from stabcore.readers.formats.svmlight import read_svmlight
from stabcore.readers.formats.workbook import Worksheet
from stabcore.readers.grid import Grid
from stabcore.readers.long_tables import long_columns, pivot
from stabcore.readers.options import Limits, Options
from stabcore.readers.orientation import infer_orientation
from stabcore.readers.raw_table import RawTable
from stabcore.readers.recognition import recognise
from stabcore.readers.sorting import described_by, to_raw
from stabcore.readers.source import Source

File = str | PathLike[str] | IO[bytes]

# The one orientation that these formats have.
FIXED = dict.fromkeys(("geo", "gct"), "features_in_rows") | dict.fromkeys(
    ("arff", "svmlight", "hdf5", "biom"), "samples_in_rows"
)
FOR_TABLES = ("header_row", "sample_ids", "feature_names", "long_values", "sample_columns")
FOR_ONE_FORMAT = {"n_features": "svmlight", "layer": "hdf5"}
ABOUT_ONE_FILE = (*FOR_TABLES, *FOR_ONE_FORMAT, "orientation", "sheet")


def read_raw(
    file: File, annotations: File | None, options: Options, limits: Limits
) -> tuple[RawTable, SampleSheet | ClassList | None]:
    """The table in a file of any supported format, and its annotations, not yet joined."""
    with opened(file) as values:
        about = None
        doubts: list[Notice] = []
        if annotations is not None:
            with opened(annotations) as sheet:
                about, doubts = _read_annotations(sheet, options, limits)
        source = Source(values, limits, options.encoding)
        raw = _read(source, options, about)
        raw.warnings += [*source.doubts(), *doubts]
        return raw, about


def read_block(
    file: File, options: Options, limits: Limits, first: RawTable, sheet: object
) -> RawTable:
    """A further file about the same samples, whose ids show which way round it is.

    The options that say where the first file has its values do not apply to it.
    """
    known = SampleSheet({"sample": first.samples}, [])
    own = options.model_copy(update=dict.fromkeys(ABOUT_ONE_FILE))
    with opened(file) as values:
        source = Source(values, limits, options.encoding)
        raw = _read(source, own, sheet if isinstance(sheet, SampleSheet) else known)
        raw.warnings += source.doubts()
        return raw


def name_of(file: File) -> str:
    name = file if isinstance(file, str | PathLike) else getattr(file, "name", "")
    return fspath(name) if isinstance(name, str | PathLike) else ""


def opened(file: File) -> AbstractContextManager[IO[bytes]]:
    if isinstance(file, io.TextIOBase):
        raise TypeError("The file is open as text. Pass its path, or open it with mode 'rb'.")
    return open(file, "rb") if isinstance(file, str | PathLike) else nullcontext(file)


def _read(source: Source, options: Options, about: SampleSheet | ClassList | None) -> RawTable:
    kind = recognise(source)
    _check_options(kind, options)
    match kind:
        case "geo":
            return read_geo(source, options)
        case "gct":
            return read_gct(source, options)
        case "arff":
            return read_arff(source, options)
        case "svmlight":
            return read_svmlight(source, options)
        case "biom":
            return read_biom(source)
        case "hdf5":
            # HDF5 and Parquet load on first use, so that other uploads do not pay their memory.
            from stabcore.readers.formats.hdf5 import read_hdf5

            return read_hdf5(source, options)
        case "cls":
            message = "A CLS file holds only labels. Send it in `annotations`, beside the values."
            raise InputError("unreadable-file", message, pointer="/file")
    grid, format, worksheet = grid_of(source, kind, options)
    grid.vocabulary.treat_as_missing([*options.missing, *grid.vendor.missing])
    grid.read_limits()
    if columns := long_columns(grid, options):
        raw = described_by(grid, pivot(grid, format, columns, options, source.limits))
    else:
        sheet = about if isinstance(about, SampleSheet) else None
        orientation = options.orientation or grid.vendor.orientation
        if isinstance(about, ClassList) and len(grid.lines) != len(about.labels):
            orientation = orientation or "features_in_rows"
        # A sheet about the cells' donors has none of the rows' ids.
        if options.cell_type and options.cell_type.casefold() in map(str.casefold, grid.header):
            orientation = orientation or "samples_in_rows"
        orientation = orientation or infer_orientation(grid, options, sheet)
        raw = to_raw(grid, format, orientation, options, sheet)
    raw.sheet = worksheet
    return raw


def _read_annotations(
    file: IO[bytes], options: Options, limits: Limits
) -> tuple[SampleSheet | ClassList, list[Notice]]:
    try:
        source = Source(file, limits.for_annotations(), options.encoding)
        kind = recognise(source)
        if kind == "cls":
            return ClassList.of(source.lines()), source.doubts()
        if kind == "geo":
            return read_geo_sheet(source, options), source.doubts()
        if kind in FIXED:
            message = (
                "Send a sample sheet as CSV, TSV, a workbook, Parquet or a GEO series matrix, or "
                "labels as CLS."
            )
            raise InputError("unreadable-file", message)
        grid, _, _ = grid_of(source, kind, None, besides=options.sheet)
        return SampleSheet.of(grid), source.doubts()
    except InputError as error:
        message = f"In the annotations: {error}"
        if error.pointer == "/sheet":
            message = "The annotations have several worksheets. Save the sample sheet by itself."
        raise InputError(
            error.kind, message, pointer="/annotations", row=error.row, column=error.column
        ) from error


def grid_of(
    source: Source, kind: str, options: Options | None, besides: str | None = None
) -> tuple[Grid, Format, str | None]:
    """Without `options`, it is a sample sheet, whose cells all keep their spelling."""
    decimal = options.decimal if options else "point"
    is_verbatim = column_names.spelling_matters(options) if options else lambda _: True
    if kind == "workbook":
        sheet = Worksheet(source, options.sheet if options else None, besides)
        seen = sheet.notation(decimal)
        grid = read_grid(sheet.rows(seen.mark), "\t", seen, is_verbatim, source, options)
        return grid, sheet.format, sheet.name
    if kind == "parquet":
        from stabcore.readers.formats.parquet import read_parquet

        return read_parquet(source, decimal, is_verbatim), "parquet", None
    format: Format
    if kind == "adat":
        format, separator, rows = "adat", "\t", adat_rows(source.lines())
    else:
        separator = find_separator(source.lines())
        format, rows = "tsv" if separator == "\t" else "csv", unquoted(source.lines(), separator)
    source.check_cells(separator)
    notation = Notation.stated(decimal) if decimal else None
    grid = read_grid(rows, separator.replace(" ", "\t"), notation, is_verbatim, source, options)
    return grid, format, None


def _check_options(kind: str, options: Options) -> None:
    """An instruction that cannot be followed must not pass in silence."""
    unfit = [field for field, only in FOR_ONE_FORMAT.items() if kind != only]
    unfit += FOR_TABLES if kind in FIXED else FOR_TABLES[:1] if kind == "parquet" else ()
    if options.orientation != FIXED.get(kind, options.orientation):
        unfit.append("orientation")
    for field in unfit:
        if getattr(options, field):
            message = f"`{field}` cannot be followed, as the file's format is {kind}."
            raise InputError("invalid-field", message, pointer=f"/{field}")
