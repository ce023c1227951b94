"""Tables with a row for each value: a sample, a feature and a number."""

from typing import Any

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.layout import Format
from stabcore.base.model import listing
from stabcore.data import column_names
from stabcore.data.design import encode
from stabcore.data.levels import level_key
from stabcore.kernels.arrays import Flags
from stabcore.readers import marks, names
from stabcore.readers.grid import Grid
from stabcore.readers.options import Limits, Options
from stabcore.readers.raw_table import RawTable
from stabcore.readers.vendors import fits

MOST_COLUMNS = 60
# A column with no telling name must have this many levels to be taken for features or samples.
FEWEST_FEATURES, FEWEST_SAMPLES = 20, 6


def long_columns(grid: Grid, options: Options) -> tuple[int, int, int] | None:
    """The columns of samples, features and values, if the table is long."""
    sample, feature, value = (
        grid.find(field, options) for field in ("sample_ids", "feature_names", "long_values")
    )
    if sample is not None and feature is not None and value is not None:
        return sample, feature, value
    is_said = value is not None or (sample is not None and feature is not None)
    is_settled = options.orientation or options.sample_columns or grid.vendor.name
    if not is_said and (is_settled or len(grid.header) > MOST_COLUMNS):
        return None

    n_rows, header = len(grid.lines), grid.header[:MOST_COLUMNS]
    is_number = np.isnan(grid.values[:, :MOST_COLUMNS]).mean(axis=0) < 0.9
    numeric = [at for at, name in enumerate(header) if is_number[at] and not _is_about(name)]
    codes = {
        at: encode(grid.column(at), alphabetical=False)
        for at, name in enumerate(header)
        if at not in numeric or names.names_features(name) or at in (sample, feature)
    }
    numeric = [at for at in numeric if at not in codes]
    levels = {at: int(each.max()) + 1 for at, each in codes.items()}
    repeating = [at for at, count in levels.items() if 1 < count <= n_rows / 2]

    def crossings(one: int, other: int) -> int:
        return len(np.unique(codes[one] * levels[other] + codes[other]))

    def are_crossed(s: int, f: int) -> bool:
        """Without a telling name for the features, nearly every row must be a new pair."""
        is_named = names.names_features(header[f]) or f == feature
        cells = levels[s] * levels[f]
        least = max(cells / 3, 1.5 * max(levels[s], levels[f]), 0 if is_named else 0.9 * n_rows)
        return (
            (_names_samples(header[s]) or levels[s] >= FEWEST_SAMPLES or s == sample)
            and (is_named or levels[f] >= FEWEST_FEATURES)
            and not (_is_about(header[f]) or names.names_features(header[s]))
            and (levels[f] > len(numeric) or is_said)
            and min(cells, n_rows) > least
            and crossings(s, f) > least
        )

    pairs = [
        (s, f)
        for s in (repeating if sample is None else [sample])
        for f in (repeating if feature is None else [feature])
        if s != f and {s, f} <= set(levels) and are_crossed(s, f)
    ]
    if not (pairs and numeric) and not is_said:
        return None
    plain = [
        (s, f)
        for s, f in pairs
        if (_names_samples(header[s]) or s == sample)
        and (names.names_features(header[f]) or f == feature)
        and crossings(s, f) == n_rows
    ]
    values = [at for at in numeric if names.is_value(header[at])] or numeric
    if plain and (value is not None or len(values) == 1):
        return *plain[0], values[0] if value is None else value
    choices = {
        "sample_ids": [s for s, _ in pairs] or repeating,
        "feature_names": [f for _, f in pairs] or repeating,
        "long_values": numeric,
    }
    field = "long_values" if plain else "sample_ids" if sample is None else "feature_names"
    field = "long_values" if sample is not None and feature is not None else field
    raise InputError(
        "long-table",
        "The table looks long, with a row for each sample and feature. Name its three columns in "
        "the fields `sample_ids`, `feature_names` and `long_values`, or set `orientation` if it "
        "is not long.",
        pointer=f"/{field}",
        candidates=list(dict.fromkeys(header[at] for at in choices[field])) or None,
    )


def pivot(
    grid: Grid, format: Format, columns: tuple[int, int, int], options: Options, limits: Limits
) -> RawTable:
    """A row a sample. The other columns describe the samples if each has one value in them."""
    sample_at, feature_at, value_at = columns
    for row in grid.words[0][grid.words[1] == value_at][:1]:
        raise grid.refusal(row, value_at)
    ids, titles = (np.array(grid.column(at), dtype=object) for at in (sample_at, feature_at))
    # A search engine also reports the peptides that it could assign to no protein.
    is_unassigned = (titles == "") & bool(grid.vendor.name) & (titles != "").any()
    for row in np.flatnonzero(((ids == "") | (titles == "")) & ~is_unassigned)[:1]:
        message = f"Row {grid.lines[row]} of the long table lacks its sample or its feature."
        raise InputError("empty-cell", message, row=grid.lines[row])
    is_kept, left_out = _unmarked(grid, ids, options)
    rows = np.flatnonzero(is_kept & ~is_unassigned)
    key_at = grid.first_of(grid.vendor.feature_ids)
    keys = titles if key_at is None else np.array(grid.column(key_at), dtype=object)
    samples, features = (encode(each[rows].tolist(), alphabetical=False) for each in (ids, keys))
    of_sample, of_feature = (rows[np.unique(c, return_index=True)[1]] for c in (samples, features))
    limits.check("cells", len(of_sample) * len(of_feature))

    numbers = grid.values[rows, value_at]
    values, is_given = np.full((len(of_sample), len(of_feature)), np.nan), ~np.isnan(numbers)
    values[samples[is_given], features[is_given]] = numbers[is_given]
    for row in rows[is_given & (values[samples, features] != numbers)][:1]:
        message = (
            f"The long table has several values for sample {ids[row]!r} and feature "
            f"{listing([titles[row]])}, one in row {grid.lines[row]}. Give each sample its own id."
        )
        raise InputError("repeated-name", message, pointer="/sample_ids", row=grid.lines[row])

    raw = RawTable(format, values, titles[of_feature].tolist(), ids[of_sample].tolist(), {})
    named = names.folded([*options.chosen_names, "group", "condition"])
    raw.id_column = grid.header[sample_at]
    lines = [str(grid.lines[row]) for row in np.flatnonzero(is_unassigned)]
    raw.warn("skipped_rows", lines, "These rows name no feature, and were skipped: {}.")
    raw.left_out = [(each, "control") for each in sorted(set(ids[~is_kept]) - {"", *raw.samples})]
    for name, is_marked in left_out:
        samples_gone = sorted(set(ids[is_marked]).difference(raw.samples))
        raw.warn_of_marks(name, samples_gone)
        is_marked &= ~np.isin(ids, samples_gone)
        message = (
            f"{is_marked.sum():,} rows were left out, as {name!r} marks them as decoys, controls "
            "or unreliable. They are of {}. Name that column in `ignore` to keep them."
        )
        raw.warn("marked_values", sorted(set(titles[is_marked])), message)
    for at, name in enumerate(grid.header):
        if not name or at in (feature_at, value_at):
            continue
        if at >= MOST_COLUMNS:
            raw.metadata.append(name)
            continue
        texts = np.array(grid.column(at), dtype=object)
        if names.is_symbol(name):
            raw.about_features[name] = texts[of_feature].tolist()
        own, first = texts[rows], texts[of_sample][samples]
        unlike = (
            i for i in np.flatnonzero(own != first) if level_key(own[i]) != level_key(first[i])
        )
        odd = next(unlike, None)
        if odd is not None and (column_names.is_class(name) or name.casefold() in named):
            row = grid.lines[rows[odd]]
            message = (
                f"Row {row} gives sample {ids[rows[odd]]!r} the {name} {own[odd]!r}, and an "
                f"earlier row gives it {first[odd]!r}."
            )
            raise InputError("repeated-name", message, row=row, column=name)
        if odd is not None or fits(grid.vendor.metadata, name):
            raw.metadata.append(name)
        else:
            raw.fields[name] = texts[of_sample].tolist()
    return raw


def _unmarked(grid: Grid, ids: Any, options: Options) -> tuple[Flags, list[tuple[str, Flags]]]:
    """The rows that count, and those that each column marks."""
    free = names.folded(grid.header) - names.folded([*options.ignore, *options.chosen_names])
    columns = {
        name: grid.column(at)
        for at, name in enumerate(grid.header)
        if name.casefold() in free and marks.is_marking(name)
    }
    every = [*marks.SAMPLES, *marks.FEATURES, *marks.VALUES]
    if grid.vendor.control_ids and grid.first_of(("SampleType", "Sample_Type")) is None:
        name = grid.vendor.sample_ids[0]
        columns |= {name: ids} if name.casefold() in free else {}
        every.append(marks.Mark(name, grid.vendor.control_ids))
    left_out = list(marks.marked(every, columns, grid.vendor.name))
    return ~np.any([np.zeros(len(ids), bool), *(each for _, each in left_out)], axis=0), left_out


def _names_samples(name: str) -> bool:
    return bool(column_names.is_sample_id(name)) or column_names.role_of(name) == "subject"


def _is_about(name: str) -> bool:
    """Whether the name is that of something about the samples."""
    tests = (
        column_names.role_of,
        column_names.is_metadata,
        column_names.is_outcome,
        column_names.is_sample_id,
        column_names.is_index,
    )
    return any(test(name) for test in tests)
