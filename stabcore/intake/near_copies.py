"""Ask about a column that groups samples as a subject would, but is not named like one."""

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.data.design import encode
from stabcore.kernels.arrays import Floats, Ints, dense
from stabcore.readers.raw_table import RawTable

FEWEST_GROUPS_A_CLASS, FEWEST_GROUPS = 3, 6
MOST_COLUMNS, MOST_SAMPLES, MOST_FEATURES = 50, 2000, 300
# The variance within groups, as a share of that within classes. Subtypes stay well above it.
NEAR = 0.45
# With fewer differences than this, samples can be that near by chance.
FEWEST_DIFFERENCES = 100


def ask_about_subjects(raw: RawTable, unused: list[str], labels: list[str] | None) -> None:
    """`labels` is None for an outcome that has no classes."""
    classes = encode(labels or [""] * len(raw.samples))
    groupings = {name: encode(raw.fields[name]) for name in unused[:MOST_COLUMNS]}
    nested = [name for name, groups in groupings.items() if _is_nested(groups, classes)]
    if not nested:
        return
    rows = np.arange(min(len(classes), MOST_SAMPLES))
    columns = np.arange(0, len(raw.features), -(-len(raw.features) // MOST_FEATURES))
    values = dense(raw.values[np.ix_(rows, columns)])
    values = values[:, ~np.isnan(values).any(axis=0)]
    # Ranks, so that no scale and no wild value decides.
    ranks = np.empty_like(values)
    for column, ranked in zip(values.T, ranks.T, strict=True):
        ranked[:] = np.searchsorted(np.sort(column), column)
    if found := [n for n in nested if _are_near(ranks, groupings[n][rows], classes[rows])]:
        message = (
            f"Samples with the same {listing(found)} are near-copies, as repeats of one subject "
            "are, and would count as independent evidence. Name the column in the field "
            "`subject`, or in `ignore` if the samples are independent."
        )
        raise InputError("ambiguous-subject", message, pointer="/subject", candidates=found)


def _is_nested(groups: Ints, classes: Ints) -> bool:
    pairs = np.unique(np.column_stack([groups, classes]), axis=0)
    return bool(
        FEWEST_GROUPS <= len(pairs) == groups.max() + 1 <= 0.75 * len(groups)
        and np.bincount(pairs[:, 1]).min() >= FEWEST_GROUPS_A_CLASS
    )


def _are_near(ranks: Floats, groups: Ints, classes: Ints) -> bool:
    (within, freedom), (across, all_freedom) = _scatter(ranks, groups), _scatter(ranks, classes)
    is_enough = freedom * ranks.shape[1] >= FEWEST_DIFFERENCES
    return is_enough and within / freedom < NEAR * across / all_freedom


def _scatter(values: Floats, groups: Ints) -> tuple[float, int]:
    """The sum of squares about the groups' means, and its degrees of freedom a feature."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, groups, values)
    residuals = values - (sums / sizes[:, None])[groups]
    return float((residuals**2).sum()), len(groups) - len(sizes)
