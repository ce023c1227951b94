"""Dense chunks of a matrix that is held by row, with no second copy of it by column."""

from collections.abc import Callable
from copy import copy
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import prefetch

# A read takes few values of each row, so it would wait for the memory at each.
AHEAD = 12


class SparseRows:
    def __init__(self, matrix: sparse.csr_array) -> None:
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        self._n_columns = matrix.shape[1]
        self._entries = (
            np.require(matrix.data, np.float64, ["C", "W"]),
            np.require(matrix.indices, np.int32, ["C", "W"]),
            matrix.indptr.astype(np.int64),
            matrix.indptr[:-1].astype(np.int64),
        )

    def changed(self, change: Callable[[Floats, Ints], None]) -> Self:
        """With each row's stored values as `change` leaves them, given them and their columns.

        Only the values are copied.
        """
        values, columns, starts, cursors = self._entries
        other, values = copy(self), values.copy()
        other._entries = values, columns, starts, cursors.copy()
        for start, stop in pairwise(starts.tolist()):
            change(values[start:stop], columns[start:stop])
        return other

    def read(self, rows: Ints, columns: Ints | slice) -> Floats:
        """A fresh array of these rows × these columns."""
        if isinstance(columns, slice):
            columns = np.arange(*columns.indices(self._n_columns))
        wanted, places = np.unique(columns, return_inverse=True)
        chunk = np.zeros((len(rows), len(wanted)))
        if len(wanted):
            slots = np.full(wanted[-1] - wanted[0] + 1, -1)
            slots[wanted - wanted[0]] = np.arange(len(wanted))
            _fill(*self._entries, rows.astype(np.int64), int(wanted[0]), slots, chunk)
        return chunk if np.array_equal(wanted, columns) else chunk.take(places, axis=1)


@lean_kernel
def _fill(
    values: Floats,
    columns: Ints,
    starts: Ints,
    cursors: Ints,
    rows: Ints,
    first: int,
    slots: Ints,
    chunk: Floats,
) -> None:
    """From column `first` on, `slots` has each column's place in the chunk, or −1.

    A row's cursor is where its last read ended, which is where the next chunk most often starts.
    """
    for at in range(len(rows)):
        row, soon = rows[at], cursors[rows[min(at + AHEAD, len(rows) - 1)]]
        prefetch(columns, soon)
        prefetch(values, soon)
        low, entry = starts[row], cursors[row]
        high = stop = starts[row + 1]
        if entry == low or columns[entry - 1] < first:
            low = entry
        if entry == stop or columns[entry] >= first:
            high = entry
        while low < high:
            middle = (low + high) >> 1
            if columns[middle] < first:
                low = middle + 1
            else:
                high = middle
        while low < stop and columns[low] - first < len(slots):
            slot = slots[columns[low] - first]
            if slot >= 0:
                chunk[at, slot] = values[low]
            low += 1
        cursors[row] = low
