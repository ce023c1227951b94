"""GCT 1.2 and 1.3: a version, the dimensions, then a table of features."""

from stabcore.base.errors import InputError
from stabcore.data import column_names
from stabcore.readers.cells import Notation
from stabcore.readers.delimited import split, unquoted
from stabcore.readers.grid import build_grid
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable
from stabcore.readers.sorting import Declared, to_raw
from stabcore.readers.source import Source


def read_gct(source: Source, options: Options) -> RawTable:
    source.check_cells("\t")
    rows = unquoted((line for line in source.lines() if line[1].strip()), "\t")
    next(rows)
    number, text = next(rows, (2, ""))
    sizes = text.split()
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 12 for size in sizes):
        message = f"Row {number} of a GCT file must give its numbers of rows and columns."
        raise InputError("unreadable-file", message, row=number)
    # Version 1.2 has one column of descriptions, and no rows about the samples.
    n_features, n_samples, about_features, about_samples = [*map(int, sizes), 1, 0][:4]

    header = split(next(rows, (0, ""))[1].rstrip(), "\t")
    notation = Notation.stated(options.decimal)
    grid = build_grid(header, rows, "\t", notation, column_names.spelling_matters(options), source)
    found = len(grid.lines) - about_samples, len(header) - 1 - about_features
    if found != (n_features, n_samples):
        message = (
            f"Row {number} announces {n_features:,} features and {n_samples:,} samples, but the "
            f"table has {found[0]:,} and {found[1]:,}."
        )
        raise InputError("shape-mismatch", message, row=number)
    declared = Declared(rows=about_samples, columns=1 + about_features)
    return to_raw(grid, "gct", "features_in_rows", options, None, declared)
