"""Decide whether the rows of a grid are samples or features, or ask."""

import re
from collections.abc import Iterable, Sequence
from typing import get_args

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.layout import Orientation
from stabcore.data import column_names
from stabcore.data.levels import could_be_classes
from stabcore.kernels.arrays import Floats
from stabcore.readers import names
from stabcore.readers.annotations import SampleSheet
from stabcore.readers.families import find_families
from stabcore.readers.grid import Grid
from stabcore.readers.options import Options
from stabcore.readers.patterns import captured

MOST_TRIED = 200
# A column `gene` with no more names than these may say which gene a sample lacks.
MOST_CLASSES = 10
# Features are numbered too, so ids that are bare numbers must cover this much of their side.
LEAST_COVER = 0.8


def infer_orientation(grid: Grid, options: Options, sheet: SampleSheet | None) -> Orientation:
    """Weigh the signs from the strongest down. The first that shows at all must be one-sided."""
    if options.sample_columns or options.feature_names:
        return "features_in_rows"
    if options.sample_ids:
        return "samples_in_rows"
    known = set(options.keep or ())
    across, down = (len(known.intersection(side)) for side in (grid.header, grid.stub))
    if across != down:
        return "samples_in_rows" if across > down else "features_in_rows"
    if sheet:
        return _by_sheet(grid, sheet)
    found = None
    # Rows above or below the header describe the columns.
    if grid.about and (
        names.folded(options.outcome_names) & names.folded(grid.about)
        or any(map(names.heads_features, grid.header[: grid.n_index]))
    ):
        return "features_in_rows"
    for name in options.outcome_names[:1]:
        wanted = name.casefold()
        in_header, in_stub = (wanted in names.folded(side) for side in (grid.header, grid.stub))
        found = _side(in_header, in_stub, f"Cells named {name!r}")
    if not found and names.heads_features(grid.header[0]):
        return "features_in_rows"
    if not found and (pattern := options.label_pattern):
        sides = (captured(pattern, s, "label_pattern") for s in (grid.stub, grid.header[1:]))
        in_stub, in_header = (could_be_classes(side) and _are_most(side) for side in sides)
        if found := _side(in_stub, in_header, "Names that fit `label_pattern`"):
            return found
    in_header, in_stub = (
        any(map(column_names.is_class, side)) for side in (grid.header, grid.stub)
    )
    found = (
        found
        or _side(in_header, in_stub, "Possible labels")
        or _side(*_labels_on_each_side(grid), what="Possible labels")
        or _side(
            any(map(column_names.is_event, grid.header)),
            any(map(column_names.is_event, grid.stub)),
            "Events",
        )
    )
    if found == "features_in_rows" or not (sign := _sign_of_features(grid, bool(found))):
        return found or "samples_in_rows"
    if found:
        raise _question(
            f"A column holds classes, but {sign}, so they may be classes of features. If the "
            "columns are samples, send their classes in `annotations`"
        )
    return "features_in_rows"


def _by_sheet(grid: Grid, sheet: SampleSheet) -> Orientation:
    """Where the sheet's ids are."""
    named = [at for at, name in enumerate(grid.header) if column_names.is_sample_id(name)][:9]
    corner, across = grid.header[0], grid.header[1:]
    down, beside = sheet.matched(grid.stub), sheet.matched(across)
    # A gene may be called as a sample is, such as S14.
    down, beside = down * (10 * len(down) > len(beside)), beside * (10 * len(beside) > len(down))
    in_header = _is_evidence(beside, across)
    if names.heads_features(corner) and (in_header or not down):
        return "features_in_rows"
    is_named = (
        column_names.may_head_ids(corner)
        and not column_names.is_index(corner)
        and corner.lower() != "id"
    )
    in_rows = (
        _is_evidence(down, grid.stub)
        or bool(down and is_named and not in_header)
        or any(sheet.matched(grid.column(at)) for at in named if at)
    )
    if found := _side(in_rows, in_header, "The sample sheet's ids"):
        return found
    if down or sheet.matched(across):
        raise _question(
            "The sheet's ids are numbers that match only part of the table, as the "
            "numbers of features would"
        )
    if any(sheet.matched(list(ids)) for ids in find_families(grid).values()):
        return "features_in_rows"
    raise sheet.mismatch(across=across, down=grid.column(named[0]) if named else grid.stub)


def _is_evidence(matched: list[str], side: Sequence[str]) -> bool:
    return not all(map(str.isdigit, matched)) or len(matched) >= LEAST_COVER * len(side)


def _sign_of_features(grid: Grid, has_classes: bool) -> str | None:
    corner, header, stub = grid.header[0], grid.header[1:MOST_TRIED], grid.stub[:MOST_TRIED]
    is_named = (
        column_names.is_sample_id(corner)
        or column_names.role_of(corner)
        or column_names.is_outcome(corner)
    )
    if (is_named and corner.lower() != "id") or _are_most(map(names.looks_like_sample, stub)):
        return None
    if names.heads_features(corner):
        return f"the first column is called {corner!r}"
    if any(map(column_names.is_sample_id, header)):
        return None
    if about := list(filter(names.annotates_features, header)):
        return f"the column {about[0]!r} describes features"
    if _are_most(map(names.looks_like_feature, stub)):
        return f"the rows have names such as {stub[0]!r}"
    is_wordy = bool(np.count_nonzero(grid.words[1] == 0))
    if len(header) > 4 and _are_most(map(names.looks_like_sample, header)) and is_wordy:
        return f"the columns have names such as {header[-1]!r}"
    if not has_classes:
        return None
    wordy = np.flatnonzero(np.bincount(grid.words[1]) > len(grid.lines) / 2)[:MOST_TRIED]
    for at in wordy.tolist():
        name = re.sub("(?i)^(modified|stripped|annotated|master)[ _.]?", "", grid.header[at])
        if names.heads_features(name) and len(set(grid.column(at))) > MOST_CLASSES:
            return f"the column {grid.header[at]!r} names features"
    return "its rows differ in level as features do" if _rows_set_the_level(grid) else None


def _rows_set_the_level(grid: Grid) -> bool:
    """Features differ in abundance by orders of magnitude, and samples hardly do."""
    corner = grid.values[: 5 * MOST_TRIED, :MOST_TRIED]
    corner = corner[:, (corner > 0).mean(axis=0) > 0.5]
    corner = np.log(corner[(corner > 0).all(axis=1)])
    if corner.shape[1] < 4 or len(corner) < 50 or len(grid.lines) < 2 * len(grid.header):
        return False
    rows, columns = np.median(corner, axis=1), np.median(corner, axis=0)

    def spread(values: Floats) -> float:
        return float(np.median(np.abs(values - np.median(values))))

    return spread(rows) > max(4 * spread(columns), 1.5 * spread(corner - rows[:, None] - columns))


def _are_most(answers: Iterable[object]) -> bool:
    votes = [bool(answer) for answer in answers]
    return 2 * sum(votes) > len(votes)


def _side(rows_fit: bool, columns_fit: bool, what: str) -> Orientation | None:
    if rows_fit and columns_fit:
        raise _question(
            f"{what} are found both across and down the table, so its rows could be samples or "
            "features"
        )
    return "samples_in_rows" if rows_fit else "features_in_rows" if columns_fit else None


def _question(cause: str) -> InputError:
    return InputError(
        "ambiguous-orientation",
        f"{cause}. Set the field `orientation` to 'samples_in_rows' or 'features_in_rows'.",
        pointer="/orientation",
        candidates=list(get_args(Orientation)),
    )


def _labels_on_each_side(grid: Grid) -> tuple[bool, bool]:
    """Whether some column, and whether some row, could hold the labels."""
    rows, columns, _ = grid.words
    n_rows, n_columns = grid.values.shape
    wordy_columns = np.flatnonzero(np.bincount(columns, minlength=1) > n_rows / 2)
    wordy_rows = np.flatnonzero(np.bincount(rows[columns > 0], minlength=1) > (n_columns - 1) / 2)
    tried_columns, tried_rows = (
        [*(at for at, name in enumerate(side) if column_names.is_outcome(name)), *wordy][
            :MOST_TRIED
        ]
        for side, wordy in ((grid.header, wordy_columns), (grid.stub, wordy_rows))
    )
    return (
        any(
            could_be_classes(grid.column(at))
            for at in tried_columns
            if not names.describes_features(grid.header[at])
        ),
        any(could_be_classes(grid.row(at)[1:]) for at in tried_rows),
    )
