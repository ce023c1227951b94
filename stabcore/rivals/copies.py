"""Find samples that are there twice, and make them one unit of evidence."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stabcore.base.model import Notice, listing
from stabcore.base.rivals import Rival
from stabcore.data.dataset import Dataset
from stabcore.data.design import joined
from stabcore.data.table import Column, SampleTable
from stabcore.kernels.arrays import Floats, Ints, Matrix, dense
from stabcore.readers.names import made_unique
from stabcore.rivals.subset import Subset

# Samples with fewer values other than 0 can be equal by chance.
FEWEST_VALUES = 20
COMPARED_FEATURES, NEIGHBOUR = 300, 5
# A near-copy's squared distance is under this share of that to the fifth neighbour, and a sample
# comes that near by chance in under this share of data sets.
NEAR, CHANCE = 0.02, 0.001


def with_copies_joined(subset: Subset) -> tuple[Dataset, list[Notice]]:
    """Copies get a column that makes them a unit, and the cohort of the first of them."""
    data, table = subset.whole, subset.whole.outline.table
    near = np.arange(len(table.ids))
    found = near_copies(subset.first_features(COMPARED_FEATURES), subset.samples.outcome.levels)
    near[subset.rows] = len(near) + found
    copies = joined(equal_rows(data.values), near)
    if copies.max() + 1 == len(copies):
        return data, []
    groups = [np.flatnonzero(copies == each) for each in np.flatnonzero(np.bincount(copies) > 1)]
    shown = [" = ".join(table.ids[at] for at in group[:5]) for group in groups]
    message = (
        f"These samples have the same values, or all but: {listing(shown, 20)}. Those of one "
        "outcome count as one unit of evidence, and stay on one side of every split."
    )
    notice = Notice(code="duplicate_samples", message=message, count=len(groups))
    return data.with_table(_joined_table(table, copies)), [notice]


def repeated_in(test: Matrix, training: Matrix) -> Ints:
    """The rows of `test` that repeat a row of `training`. Both have the same few features."""
    stacked = np.vstack([dense(training), dense(test)])
    copies = equal_rows(stacked)
    if len(stacked) <= 4000:
        copies = joined(copies, near_copies(stacked, np.zeros(len(stacked), dtype=np.int64)))
    return np.flatnonzero(np.isin(copies[training.shape[0] :], copies[: training.shape[0]]))


def equal_rows(values: Matrix) -> Ints:
    """A number for each row, which only equal rows share."""
    first: dict[int, int] = {}
    codes = np.arange(values.shape[0])
    for at, places, stored in _suspects(values):
        if np.isfinite(stored).sum() >= FEWEST_VALUES:
            key = hash((places.tobytes(), np.nan_to_num(stored, nan=np.inf).tobytes()))
            codes[at] = first.setdefault(key, at)
    return codes


def near_copies(values: Floats, outcomes: Ints) -> Ints:
    """The same for rows of one outcome that differ by rounding, or by a sample's scale."""
    n_samples, codes = len(values), np.arange(len(values))
    values = values[:, np.isfinite(values).all(axis=0)]
    values = values[:, np.ptp(values, axis=0) > 0]
    if values.shape[1] < FEWEST_VALUES or n_samples <= 2 * NEIGHBOUR:
        return codes
    is_telling = (values != np.median(values, axis=0)).sum(axis=1) >= FEWEST_VALUES
    if values.min() >= 0 and values.max() > 50:
        values = np.sqrt(values / np.maximum(values.sum(axis=1, keepdims=True), 1e-300))
    scores = values - values.mean(axis=1, keepdims=True)
    scores = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-300)
    products = scores @ scores.T
    distances = np.maximum(products.diagonal()[:, None] + products.diagonal() - 2 * products, 0)
    ordered = np.partition(distances, [NEIGHBOUR, 2 * NEIGHBOUR], axis=1) + 1e-9
    usual = ordered[:, NEIGHBOUR]
    # In few dimensions, distances grow fast from neighbour to neighbour, and near ones are common.
    growth = np.median(np.log2(ordered[:, 2 * NEIGHBOUR] / usual))
    limits = usual * min(NEAR, (CHANCE / NEIGHBOUR / n_samples) ** growth) * is_telling
    is_copy = (distances < np.minimum.outer(limits, limits)) & (outcomes[:, None] == outcomes)
    return np.where(is_copy.any(axis=1), is_copy.argmax(axis=1), codes)


def _suspects(values: Matrix) -> Iterator[tuple[int, Ints, Floats]]:
    """Rows that may equal another, each with the places and the values of what is not 0."""
    if isinstance(values, np.ndarray):
        starts = [hash((row[:64] + 0.0).tobytes()) for row in values]
        count = Counter(starts)
        for at in (at for at, start in enumerate(starts) if count[start] > 1):
            yield at, (places := np.flatnonzero(values[at])), values[at, places]
    else:
        for at in range(values.shape[0]):
            own = slice(*values.indptr[at : at + 2])
            yield at, values.indices[own], values.data[own]


def _joined_table(table: SampleTable, copies: Ints) -> SampleTable:
    """Copies of unlike outcomes flatter no finding, and as a unit they would be a matched set."""
    keys = np.column_stack([copies, table.outcome().levels])
    _, groups, sizes = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    if sizes.max() == 1:
        return table

    def least_in_group(texts: list[str]) -> list[str]:
        least: dict[int, str] = {}
        for group, text in zip(groups.tolist(), texts, strict=True):
            least[group] = min(least.get(group, text), text)
        return [least[group] for group in groups.tolist()]

    name = made_unique([*(c.name for c in table.columns), "copies"])[0][-1]
    reason = "These samples have the same values, and count as one unit."
    columns = [
        c.model_copy(update={"values": least_in_group(c.values)}) if c.role == "cohort" else c
        for c in table.columns
    ]
    columns.append(
        Column(name=name, values=least_in_group(table.ids), kind="levels", source="values")
    )
    rival = Rival(column=name, use="unit", source="values", outcome_left=0, reason=reason)
    return table.model_copy(update={"columns": columns, "rivals": [rival]})
