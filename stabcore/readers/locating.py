"""Find the columns of a grid that hold the ids and the names, and those that are samples."""

import itertools

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.data import column_names
from stabcore.data.levels import could_be_classes
from stabcore.kernels.arrays import Flags, Ints
from stabcore.readers import names
from stabcore.readers.annotations import SampleSheet, is_row_numbers
from stabcore.readers.cells import resembles_date, resembles_number
from stabcore.readers.families import choose_family, find_families
from stabcore.readers.grid import Grid
from stabcore.readers.options import Options
from stabcore.readers.patterns import captured, first_fitting
from stabcore.readers.raw_table import (
    MOST_FIELDS,
)
from stabcore.readers.vendors import fits

MOST_NAME_COLUMNS = 30


def find_samples(
    grid: Grid, is_named: Flags, options: Options, sheet: SampleSheet | None
) -> tuple[int, list[str], Flags]:
    """When rows are features: the column of their names, each column's id, and the samples."""
    vendor, name_at = grid.vendor, grid.find("feature_names", options)
    is_free = is_named.copy()
    is_free[[*range(grid.n_index), *vendors_metadata(grid)]] = False
    if options.sample_columns:
        ids: list[str] | None = captured(options.sample_columns, grid.header, "sample_columns")
        if not any(ids or ()):
            message = f"No column fits `sample_columns`. There are {listing(grid.header, 20)}."
            raise InputError("unknown-column", message, pointer="/sample_columns")
    else:
        free = [name if is_open else "" for name, is_open in zip(grid.header, is_free, strict=True)]
        ids = first_fitting(vendor.sample_columns, free, "sample_columns")
        is_settled = ids or vendor.is_sample or (sheet and sheet.matched(grid.header[1:]))
        if not is_settled and (families := find_families(grid)):
            ids = choose_family(grid, families)
            message = "Each sample has several columns. Those like {} were read."
            taken = listing(list(itertools.compress(grid.header, ids))[:1])
            grid.warnings.append(Notice(code="several_columns", message=message.format(taken)))
    if ids:
        is_sample = np.array(list(map(bool, ids)))
        # A pattern that fits every heading still leaves the columns of text.
        if is_sample.all():
            is_sample = is_free & ~np.isnan(grid.values).all(axis=0)
            is_sample[0] &= not (_first_holds_ids(grid) or names.heads_features(grid.header[0]))
    elif vendor.is_sample and any(stated := vendor.is_sample(grid)):
        is_sample = is_free & np.array(stated)
    else:
        is_sample = is_free & ~_describe_features(grid, options, sheet)
        if name_at is None:
            is_sample[0] = False
            name_at, is_sample[0] = _find_names(grid, is_named & ~is_sample, sheet)
        elif name_at:
            is_sample[0] &= not _first_holds_ids(grid) and not names.heads_features(grid.header[0])
    if name_at is None:
        others = np.flatnonzero(is_named & ~is_sample).tolist()
        if not others:
            raise InputError("empty-cell", "Every column is a sample, and none names the features.")
        is_full = (at for at in others if np.count_nonzero(grid.words[1] == at) == len(grid.lines))
        name_at = _telling_apart(grid, others[0] and next(is_full, others[0]), others)
    is_sample[name_at] = False
    return name_at, ids or grid.header, is_sample


def vendors_metadata(grid: Grid) -> list[int]:
    pattern = grid.vendor.metadata
    return [at for at, name in enumerate(grid.header) if fits(pattern, name)] if pattern else []


def _describe_features(grid: Grid, options: Options, sheet: SampleSheet | None) -> Flags:
    """Which columns are no samples, when the rows are features."""
    rows, columns, codes = grid.words
    is_number = ~np.isnan(grid.values)
    is_known = column_names.spelling_matters(options)
    # A row of labels puts a word into every sample's column.
    is_data = np.array([not is_known(name) for name in grid.stub])
    is_data &= is_number[:, 1:].any(axis=1)
    is_data &= np.bincount(rows[columns > 0], minlength=len(is_data)) < len(grid.header) - 1
    n_words = np.bincount(columns[is_data[rows]], minlength=len(grid.header))
    if sheet:
        # The join lists the other columns of numbers.
        is_unknown = ~np.array([False, *sheet.matches(grid.header[1:])])
        return np.where(is_unknown, n_words > 0, False)
    described = np.array([bool(names.describes_features(name)) for name in grid.header])
    for at in np.flatnonzero((n_words > 0) & ~described)[:MOST_FIELDS]:
        n_numbers = int(np.count_nonzero(is_number[:, at] & is_data))
        own = codes[(columns == at) & is_data[rows]]
        described[at] = is_text(own, n_numbers, grid.vocabulary.texts)
    return described


def _find_names(grid: Grid, is_described: Flags, sheet: SampleSheet | None) -> tuple[int, bool]:
    """The column of feature names, and whether the first column is a sample instead."""
    first = grid.header[0]
    others = [at for at in np.flatnonzero(is_described).tolist() if at]
    naming = [at for at in others if names.heads_features(grid.header[at])]
    is_numeric = np.isnan(grid.values[:, 0]).mean() < 0.5
    if sheet and is_numeric and sheet.matches(grid.header)[0]:
        if not others:
            message = f"The first column, {first!r}, is a sample, and no column names the features."
            raise InputError("empty-cell", message, column=first)
        return (naming or others)[0], True
    is_fractional = bool((grid.values[:, 0] % 1 > 0).any()) and not names.describes_features(first)
    if is_fractional and naming and not names.heads_features(first):
        return naming[0], True
    if column_names.is_index(first) and is_row_numbers(grid.stub) and others[:1] == [1]:
        return _telling_apart(grid, 1, others), False
    # A block of descriptions may start with numbers that only sort it.
    is_order = grid.about and is_numeric and not column_names.may_head_ids(first)
    return _telling_apart(grid, naming[0] if naming and is_order else 0, others), False


def _telling_apart(grid: Grid, usual: int, others: list[int]) -> int:
    """The usual column of names, unless most of its cells repeat and another's do not."""

    def share(at: int) -> float:
        return len(set(grid.column(at)) - {""}) / len(grid.lines)

    if share(usual) > 0.5:
        return usual
    wordy = np.bincount(grid.words[1], minlength=len(grid.header)) > len(grid.lines) / 2
    tried = [at for at in others[:MOST_NAME_COLUMNS] if wordy[at] and share(at) > 0.5]
    return max(tried, key=lambda at: round(share(at), 1), default=usual)


def is_row_index(grid: Grid) -> bool:
    """Whether the first column only numbers the rows."""
    return bool(column_names.is_index(grid.header[0])) and are_serials(grid)


def find_ids(grid: Grid, options: Options, sheet: SampleSheet | None, is_index: bool) -> int | None:
    first, label = grid.header[0], (options.label or "").strip().casefold()
    others = [at for at, name in enumerate(grid.header) if at and column_names.is_sample_id(name)][
        :9
    ]
    is_label = first.casefold() == label if label else column_names.is_class(first)
    is_label = is_label or first in (*options.outcome_names, *(options.keep or ()))
    if sheet:
        tried = [*others, 0] if is_index else [0, *others]
        best = max(tried, key=lambda at: sum(sheet.matches(grid.column(at))))
        if any(sheet.matches(grid.column(best))) and (best or _first_holds_ids(grid, loosely=True)):
            return best
    is_outranked = others and (is_index or len(set(grid.stub)) < len(grid.stub))
    if not (first and is_label) and not is_outranked and _first_holds_ids(grid):
        return 0
    wordy = np.flatnonzero(np.bincount(grid.words[1], minlength=1) == len(grid.lines))[:9]
    for at in (*others, *wordy.tolist()):
        name, texts = grid.header[at], grid.column(at)
        is_free = name and name.casefold() != label and not column_names.is_outcome(name)
        if at and is_free and len(set(texts)) == len(texts) and column_names.may_head_ids(name):
            return at
    return 0 if is_outranked and _first_holds_ids(grid) else None


def _first_holds_ids(grid: Grid, loosely: bool = False) -> bool:
    if grid.n_index or column_names.may_head_ids(grid.header[0]):
        return True
    numbers = grid.values[:, 0][~np.isnan(grid.values[:, 0])]
    if (numbers % 1).any():
        return len(numbers) < len(grid.stub) / 2
    if loosely or any(len(text) > 1 and text[0] == "0" and text.isdigit() for text in grid.stub):
        return True
    if n_words := np.count_nonzero(grid.words[1] == 0):
        is_unique = len(set(grid.stub)) == len(grid.stub)
        return bool(n_words >= len(numbers)) and (is_unique or not could_be_classes(grid.stub))
    return False


def are_serials(grid: Grid) -> bool:
    """Whether the first column holds whole numbers that never repeat."""
    return all(map(str.isdigit, grid.stub)) and len(set(grid.stub)) == len(grid.stub)


def is_text(codes: Ints, n_numbers: int, vocabulary: list[str]) -> bool:
    """More different words than numbers, so that a column of mostly `<LOD` is not lost."""
    words = [vocabulary[code] for code in np.unique(codes).tolist()]
    # With a unit in every cell, it is read as a column about the samples is.
    if not n_numbers and all(word[-1].isalpha() for word in words):
        return True
    n_like_numbers = sum(bool(resembles_number(w) and not resembles_date(w)) for w in words)
    return len(words) > n_numbers and 2 * n_like_numbers <= len(words)
