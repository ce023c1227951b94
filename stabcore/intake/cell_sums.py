"""Add up the rows of a table by group, in memory that follows the sums and not the rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Floats, Ints, dense, spans
from stabcore.readers import RawTable
from stabcore.readers.pieces import PIECE_VALUES, Piece

# Estimated counts have fractions, but those of genes without shared reads are whole.
LEAST_SHARE_WHOLE = 0.4


class Sums(NamedTuple):
    values: Floats
    """Groups × features. A missing value counts as the mean of its group's others."""
    are_counts: bool


def sums_by_group(raw: RawTable, groups: Ints, n_groups: int) -> Sums:
    """`groups` has each row's number, or −1 for a row that is in none."""
    # Pages of zeros take no memory until they are written, and most tables have no gaps.
    sums, gaps = (np.zeros((n_groups, len(raw.features))) for _ in range(2))
    n_whole, n_filled, has_gaps, has_negatives = 0, 0, False, False
    for rows, columns, piece in raw.pieces or _in_memory(raw):
        members = np.flatnonzero(groups[rows] >= 0)
        present, places = np.unique(groups[rows][members], return_inverse=True)
        shape = len(present), piece.shape[0]
        adding = sparse.csr_array((np.ones(len(members)), (places, members)), shape=shape)
        values = sparse.csr_array(piece)
        if (is_gap := np.isnan(values.data)).any():
            has_gaps, marks = True, values.copy()
            marks.data, values.data = is_gap * 1.0, np.where(is_gap, 0, values.data)
            gaps[present, columns] += dense(adding @ marks)
        sums[present, columns] += dense(adding @ values)
        filled = values.data[values.data != 0]
        n_whole += int(np.count_nonzero(filled == np.floor(filled)))
        n_filled += len(filled)
        has_negatives |= bool((filled < 0).any())
    if has_gaps:
        sizes = np.bincount(groups[groups >= 0], minlength=n_groups)[:, None]
        sums *= sizes / np.where(gaps < sizes, sizes - gaps, np.nan)
    return Sums(sums, n_whole >= LEAST_SHARE_WHOLE * n_filled and not has_negatives)


def _in_memory(raw: RawTable) -> Iterable[Piece]:
    n_rows, n_columns = raw.values.shape
    for rows in spans(n_rows, n_columns, PIECE_VALUES):
        yield Piece(rows, slice(0, n_columns), raw.values[rows])
