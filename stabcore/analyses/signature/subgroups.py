"""Performance within each level of sex, cohort, batch and the columns that a job names."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from stabcore.analyses.held_out import Fold
from stabcore.analyses.signature.performance import Assessment
from stabcore.base.validation import Subgroup
from stabcore.data.column_names import is_sex
from stabcore.data.numbers import is_plain_number
from stabcore.data.scope import MOST_LEVELS

# Of a column with more levels, the largest are shown.
MOST_SHOWN = 30


def subgroups(
    assessment: Assessment, folds: list[Fold], named: Collection[str]
) -> Iterator[Subgroup]:
    """Of the folds' first list."""
    samples, wanted = assessment.samples, {name.casefold() for name in named}
    for column in samples.table.columns:
        is_batch = column.role in ("batch", "cohort")
        is_wanted = is_batch or is_sex(column.name) or column.name.casefold() in wanted
        if not is_wanted or not column.varies or column.role in samples.outcome.roles:
            continue
        levels = column.values if is_batch else _halved(column.values)
        for level, size in sorted(Counter(sorted(filter(None, levels))).most_common(MOST_SHOWN)):
            rows = np.flatnonzero(np.array(levels) == level)
            yield Subgroup(
                column=column.name,
                level=level,
                n_samples=size,
                outcome_summary=samples.outcome.take(rows).describe(),
                performance=assessment.among(rows, folds),
            )


def _halved(texts: list[str]) -> list[str]:
    """Many different numbers become those up to their median, and those above it."""
    known = set(texts) - {""}
    if len(known) <= MOST_LEVELS or not all(map(is_plain_number, known)):
        return texts
    cut = float(np.median([float(text) for text in texts if text]))
    return [text and f"{'above' if float(text) > cut else 'at most'} {cut:g}" for text in texts]
