"""Turn a grid into a row a sample: a matrix of numbers, and the other columns as their cells."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.layout import Format, Orientation
from stabcore.data import column_names
from stabcore.data.levels import without_absent
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.readers import names
from stabcore.readers.annotations import SampleSheet
from stabcore.readers.cells import as_numbers, is_number, is_undetected
from stabcore.readers.grid import Grid
from stabcore.readers.locating import (
    are_serials,
    find_ids,
    find_samples,
    is_row_index,
    is_text,
    vendors_metadata,
)
from stabcore.readers.options import Options
from stabcore.readers.patterns import first_fitting
from stabcore.readers.raw_table import (
    MOST_FIELDS,
    RawTable,
    numbered,
    take,
    tells_of_features,
)

# A number with its unit, or what an instrument writes in place of a number.
MEASUREMENT = re.compile(r"[-+]?[\d.,]+\s?[^\d\s_-]{1,10}|[<>].*|-?inf(inity)?", re.IGNORECASE)
TRUTHS = {"true": 1.0, "false": 0.0}
MOST_CODES = 5


@dataclass(frozen=True)
class Declared:
    """What a format states about its grid: the rows and columns at its start that are no data."""

    rows: int = 0
    columns: int = 1


@dataclass
class _View:
    """A grid turned so that its rows are samples. Its columns are then variables."""

    values: Floats
    variables: list[str]
    words: tuple[Ints, Ints, Ints]
    texts: Callable[[int], list[str]]
    refusal: Callable[[int, int], InputError]
    vocabulary: list[str]
    about: dict[str, list[str]]
    """What the table says of each variable."""


def to_raw(
    grid: Grid,
    format: Format,
    orientation: Orientation,
    options: Options,
    sheet: SampleSheet | None,
    declared: Declared | None = None,
) -> RawTable:
    grid.vocabulary.treat_as_missing([*options.missing, *grid.vendor.missing])
    if declared:
        grid.read_limits()
    if orientation == "samples_in_rows":
        raw = _samples_in_rows(grid, format, options, sheet)
    else:
        raw = _features_in_rows(grid, format, options, sheet, declared)
    return described_by(grid, raw)


def described_by(grid: Grid, raw: RawTable) -> RawTable:
    """The table, with what is known of the grid as a whole."""
    raw.warnings[:0] = grid.warnings
    raw.metadata += grid.unread
    raw.notation, raw.vendor = grid.vocabulary.notation, grid.vendor.name
    raw.assay = grid.vendor.assay
    raw.blank(grid.vendor.missing)
    for name in set(grid.vendor.zero_is_unknown).intersection(raw.fields):
        if {"1", "2"} <= set(raw.fields[name]) <= {"0", "1", "2", "-9", "NA", ""}:
            raw.fields[name] = [text if text in ("1", "2") else "" for text in raw.fields[name]]
    about = set(itertools.chain(*raw.fields.values())) if grid.limits else set()
    message = "These are marked as limits of the assay, and each was read as its number: {}."
    raw.warn("limits", [text for text in grid.limits if text not in about], message)
    if words := list(filter(is_undetected, grid.vocabulary.texts)):
        stated = set(itertools.chain(raw.features, raw.samples, *raw.fields.values()))
        words = [word for word in words if word not in stated]
        raw.warn("undetected", words, "These mean not detected, and were read as missing: {}.")
    return raw


def _samples_in_rows(
    grid: Grid, format: Format, options: Options, sheet: SampleSheet | None
) -> RawTable:
    is_variable = _named_columns(grid)
    id_at, is_index = grid.find("sample_ids", options), is_row_index(grid)
    if id_at is None:
        id_at = find_ids(grid, options, sheet, is_index)
    aside = [at for at in vendors_metadata(grid) if at != id_at]
    is_variable[aside] = False
    is_variable[0] &= not is_index
    samples, unnamed = _filled(numbered(len(grid.lines)), grid.lines)
    if id_at is not None:
        is_variable[id_at] = False
        samples, unnamed = _filled(grid.column(id_at), grid.lines)
    texts = grid.vocabulary.texts
    view = _View(grid.values, grid.header, grid.words, grid.column, grid.refusal, texts, grid.about)
    last = grid.first_of(grid.vendor.last_about_samples)
    is_field = np.arange(len(grid.header)) < (grid.n_index if last is None else last + 1)
    if features := first_fitting(grid.vendor.features, grid.header, "features"):
        is_field = np.array([not name for name in features])
    is_sample = np.ones(len(samples), bool)
    raw = _sort(view, format, samples, is_sample, is_variable, is_field, options)
    raw.metadata += [*(grid.header[at] for at in aside), *grid.about]
    raw.warn("unnamed", unnamed, "Samples with no id were named after their row: {}.")
    if id_at is not None:
        raw.id_column = grid.header[id_at]
        raw.fields.setdefault(raw.id_column, samples)
    if is_index and id_at:
        raw.ignored.append(grid.header[0] or "column 1")
    if id_at is None and raw.features[:1] == grid.header[:1] and are_serials(grid):
        raw.warn(
            "no_sample_ids",
            grid.header[:1],
            "The first column, {}, was read as a feature. If it holds ids, rename it 'sample'.",
        )
    return raw


def _features_in_rows(
    grid: Grid,
    format: Format,
    options: Options,
    sheet: SampleSheet | None,
    declared: Declared | None,
) -> RawTable:
    rows, columns, codes = grid.words
    is_named = _named_columns(grid)
    if declared:
        name_at, samples = 0, grid.header
        is_sample = is_named & (np.arange(len(samples)) >= declared.columns)
    else:
        name_at, samples, is_sample = find_samples(grid, is_named, options, sheet)
    # A row of totals or of classes has its name in the first column, wherever the others are.
    pairs = zip(grid.column(name_at), grid.stub, strict=True) if name_at else ()
    titles = [
        own or first * bool(names.is_tally(first) or column_names.is_outcome(first))
        for own, first in pairs
    ]
    features, unnamed = _filled(titles or grid.stub, grid.lines)
    features, is_variable = _vendors_features(grid, features, is_sample)
    described = np.flatnonzero(is_named & ~is_sample).tolist()
    telling = [at for at in described if at != name_at and tells_of_features(grid.header[at])]
    view = _View(
        grid.values.T,
        features,
        (columns, rows, codes),
        grid.row,
        lambda column, row: grid.refusal(row, column),
        grid.vocabulary.texts,
        {grid.header[at]: grid.column(at) for at in telling},
    )
    is_field = np.arange(len(features)) < (declared.rows if declared else 0)
    raw = _sort(view, format, samples, is_sample, is_variable, is_field, options)
    for name, texts in grid.about.items():
        raw.fields.setdefault(name, list(itertools.compress(texts, is_sample)))
    raw.orientation, raw.id_column = "features_in_rows", grid.header[name_at]
    raw.headings = dict(zip(samples, grid.header, strict=True))
    raw.metadata += [grid.header[at] for at in described if at not in (0, name_at)]
    raw.warn("unnamed", unnamed, "Features with no name were named after their row: {}.")
    return raw


def _sort(
    view: _View,
    format: Format,
    samples: list[str],
    is_sample: Flags,
    is_variable: Flags,
    is_field: Flags,
    options: Options,
) -> RawTable:
    """Text, and what the vocabulary knows, stay cells. A word among other numbers is an error."""
    kept = np.flatnonzero(is_sample)

    def texts(variable: int) -> list[str]:
        whole = view.texts(variable)
        return [whole[at] for at in kept.tolist()]

    is_known = column_names.spelling_matters(options)
    known = [at for at, name in enumerate(view.variables) if is_known(name)]
    marked = {at for at in known if column_names.is_marked(view.variables[at])}
    # An underscore marks columns only in a table that plainly has one about the samples. In any
    # other it is part of a name, as where a metabolite has no id to stand before it.
    if not any(
        _is_plainly_about_samples(view.variables[at], texts(at), view, options) for at in marked
    ):
        known = [at for at in known if at not in marked]
    numeric = []
    for at in known[:MOST_FIELDS]:
        if not is_field[at] and column_names.is_about_samples(
            view.variables[at], texts(at), options
        ):
            is_field[at] = True
            if not np.isnan(view.values[kept, at]).all():
                numeric.append(view.variables[at])

    is_checked = is_variable & ~is_field & ~_ignored(view.variables, options)
    counts = (is_sample & ~_ignored(samples, options))[view.words[0]] & is_checked[view.words[1]]
    rows, variables, codes = (part[counts] for part in view.words)
    is_word = ~_read_truths(view, rows, variables, codes, options)
    rows, variables, codes = rows[is_word], variables[is_word], codes[is_word]
    wordy = np.flatnonzero(np.bincount(variables))
    for rank, at in enumerate(wordy.tolist()):
        own = variables == at
        n_numbers = int(np.count_nonzero(~np.isnan(view.values[kept, at])))
        if rank >= MOST_FIELDS or not is_text(codes[own], n_numbers, view.vocabulary):
            raise view.refusal(rows[own][0], at)
        is_field[at] = True

    fields = np.flatnonzero(is_field & is_variable)[: 2 * MOST_FIELDS].tolist()
    field_names, _ = names.made_unique([view.variables[at] or f"column {at + 1}" for at in fields])
    features = np.flatnonzero(is_variable & ~is_field)
    described = dict(zip(field_names, map(texts, fields), strict=True))
    raw = RawTable(
        format,
        take(view.values, kept, features),
        features=[view.variables[at] for at in features.tolist()],
        samples=[samples[at] for at in kept.tolist()],
        fields=described,
        set_aside=numeric,
        about_features={
            name: [cells[at] for at in features.tolist()]
            for name, cells in view.about.items()
            if tells_of_features(name)
        },
    )
    raw.warn(
        "numbers_as_text",
        [view.variables[at] for at in wordy if _are_measurements(codes[variables == at], view)],
        "These look like measurements, but hold no plain number and are not features: {}.",
    )
    return raw


def _is_plainly_about_samples(name: str, cells: list[str], view: _View, options: Options) -> bool:
    """By the caller's word, by its name without the underscore, or as it holds text, a few codes,
    or whole numbers among decimals."""
    if name.casefold() in names.folded(options.chosen_names):
        return True
    if column_names.spelling_matters(options)(name[1:]):
        return True
    given = set(as_numbers(list(filter(None, without_absent(cells)))))
    if len(given) > 1 and all(map(str.isdigit, given)):
        return len(given) <= MOST_CODES or bool(np.mean(view.values[:10] % 1 > 0) > 0.5)
    return bool(given) and not any(map(is_number, given))


def _read_truths(view: _View, rows: Ints, variables: Ints, codes: Ints, options: Options) -> Flags:
    """Turn variables of TRUE and FALSE into 1 and 0, and say which of the words those were."""
    distinct, at = np.unique(codes, return_inverse=True)
    truths = np.array([TRUTHS.get(view.vocabulary[code].lower(), np.nan) for code in distinct])[at]
    is_truth = ~np.isin(variables, variables[np.isnan(truths)])
    is_alone = len(np.unique(variables[is_truth])) == 1 and not (
        options.outcome_names or options.keep
    )
    if is_alone and not any(map(column_names.is_class, view.variables)):
        # It may be the label.
        return np.zeros(len(codes), bool)
    view.values[rows[is_truth], variables[is_truth]] = truths[is_truth]
    return is_truth


def _are_measurements(codes: Ints, view: _View) -> bool:
    return all(MEASUREMENT.fullmatch(view.vocabulary[code]) for code in np.unique(codes))


def _vendors_features(grid: Grid, features: list[str], is_sample: Flags) -> tuple[list[str], Flags]:
    """The rows' names, and which rows are no repeats."""
    parts = [grid.first_of([name]) for name in grid.vendor.name_parts]
    if columns := [grid.column(at) for at in parts if at is not None]:
        features = [f"{n}_{''.join(rest)}" for n, *rest in zip(features, *columns, strict=True)]
    is_new = np.ones(len(features), bool)
    first: dict[tuple[str, bytes], int] = {}
    for at, name in enumerate(features if grid.vendor.repeats_rows else ()):
        is_new[at] = first.setdefault((name, grid.values[at, is_sample].tobytes()), at) == at
    return features, is_new


def _named_columns(grid: Grid) -> Flags:
    """A column with no name may be empty or hold remarks. Numbers in it mean a shifted header."""
    is_named = np.array([True, *map(bool, grid.header[1:])])
    for at in np.flatnonzero(~is_named):
        if not np.isnan(grid.values[:, at]).all():
            message = (
                f"Column {at + 1} of the table holds numbers, but has no name. If the header is "
                "one cell short, add a cell at its start."
            )
            raise InputError("empty-cell", message)
    if not is_named[-1] and grid.header[0] and all(grid.column(len(is_named) - 1)):
        message = "The last column has no name. If the header is short, add a cell at its start."
        raise InputError("empty-cell", message)
    return is_named


def _ignored(candidates: list[str], options: Options) -> Flags:
    if not (ignore := names.folded(options.ignore)):
        return np.zeros(len(candidates), bool)
    return np.array([name.casefold() in ignore for name in candidates])


def _filled(texts: list[str], lines: list[int]) -> tuple[list[str], list[str]]:
    """Name the nameless after their row, and say which those are."""
    filled = [text or f"row {line}" for text, line in zip(texts, lines, strict=True)]
    return filled, [name for name, text in zip(filled, texts, strict=True) if not text]
