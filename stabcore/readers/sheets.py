"""Tell a sample sheet from a table of measurements by what it holds, and find its table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf

import numpy as np

from stabcore.base.errors import InputError
from stabcore.data import column_names
from stabcore.readers.annotations import SampleSheet
from stabcore.readers.files import FIXED, File, grid_of, opened, read_raw
from stabcore.readers.formats.geo import has_values
from stabcore.readers.grid import Grid
from stabcore.readers.long_tables import long_columns
from stabcore.readers.options import LIMITS, Limits, Options
from stabcore.readers.orientation import infer_orientation
from stabcore.readers.raw_table import MOST_FIELDS
from stabcore.readers.recognition import recognise
from stabcore.readers.source import Source

# A sheet has numbers too, such as a weight, but no more than this many for each other column.
MOST_NUMBERS_A_COLUMN = 4


def find_sheet(files: Sequence[File], limits: Limits = LIMITS) -> int | None:
    """The place of the file that describes the samples, or None if none stands out as that.

    Neither a file's name nor its size counts, as a panel is often smaller than its sheet.
    """
    ratios = [_numbers_a_column(file, limits) for file in files]
    least = min(ratios, default=inf)
    stands_out = least <= MOST_NUMBERS_A_COLUMN and ratios.count(least) == 1
    return ratios.index(least) if stands_out else None


@dataclass(frozen=True)
class Pairing:
    tables: dict[int, int | None]
    """For the place of each sample sheet, that of its table. None where nothing settles it."""
    are_cohorts: bool
    """Whether each table has a sheet of its own, which has no sample of any other table."""


def pair_sheets(files: Sequence[File], names: Sequence[str], limits: Limits = LIMITS) -> Pairing:
    """Find the sheets among several cohorts' files, and give each the table whose ids fit it best.

    Cohorts often number their samples alike. Then the words of the files' `names` decide.
    """
    ratios = [_numbers_a_column(file, limits) for file in files]
    # A small panel looks like a sheet too, but each sheet needs a table.
    likeliest = sorted(range(len(files)), key=ratios.__getitem__)[: len(files) // 2]
    sheets = sorted(at for at in likeliest if ratios[at] <= MOST_NUMBERS_A_COLUMN)
    tables = [at for at in range(len(files)) if at not in sheets]
    if len(sheets) < 2:
        return Pairing(dict.fromkeys(sheets), False)
    found, are_apart = {}, True
    for sheet in sheets:
        shares = {at: _share_of_ids(files[at], files[sheet], limits) for at in tables}
        fits = {at: (shares[at], len(_words(names[at]) & _words(names[sheet]))) for at in tables}
        best = [at for at in tables if fits[at] == max(fits.values())]
        found[sheet] = best[0] if len(best) == 1 else None
        are_apart &= sum(map(bool, shares.values())) == 1
    return Pairing(found, are_apart and len(set(found.values())) == len(sheets) == len(tables))


def _share_of_ids(table: File, sheet: File, limits: Limits) -> float:
    """Of the samples that are in either, those that are in both."""
    with suppress(InputError):
        raw, about = read_raw(table, sheet, Options(), limits)
        if isinstance(about, SampleSheet) and raw.id_column is not None:
            n_shared = len(about.matched(raw.samples))
            return n_shared / max(len(raw.samples) + len(about.lines) - n_shared, 1)
    return 0


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(\.[a-z]\w*)+$", "", name.lower())))


def _numbers_a_column(file: File, limits: Limits) -> float:
    """Columns that could be features, for each that names or describes the samples."""
    # What cannot be read as a sheet is none. The upload will say what is wrong with it.
    with suppress(InputError), opened(file) as stream:
        source = Source(stream, limits.for_annotations(), None)
        if (kind := recognise(source)) == "cls":
            return 0
        if kind in FIXED:
            return 0 if kind == "geo" and not has_values(source) else inf
        grid, _, _ = grid_of(source, kind, Options())
        if len(grid.header) > MOST_FIELDS:
            return inf
        n_numbers = _count_measurements(grid)
        if not (n_numbers and _is_laid_out_as_data(grid)):
            return n_numbers / (len(grid.header) - n_numbers)
    return inf


def _count_measurements(grid: Grid) -> int:
    """Columns of numbers, or of TRUE and FALSE, whose names give them no other role."""
    n_words = np.bincount(grid.words[1], minlength=len(grid.header))
    are_text = n_words > np.count_nonzero(~np.isnan(grid.values), axis=0)
    is_about = column_names.spelling_matters(Options())
    return sum(
        not are_text[at] or grid.column(at)[0].casefold() in ("true", "false")
        for at, name in enumerate(grid.header)
        if at and not is_about(name)
    )


def _is_laid_out_as_data(grid: Grid) -> bool:
    """An instrument's export, a long table and a table of genes all have many columns of text."""
    with suppress(InputError):
        return bool(
            grid.vendor.name
            or long_columns(grid, Options())
            or infer_orientation(grid, Options(), None) == "features_in_rows"
        )
    return False
