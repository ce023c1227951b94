"""Dense chunks of a matrix that is held by row, with no second copy of it by column."""

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import lean_kernel


class SparseRows:
    def __init__(self, matrix: sparse.csr_array) -> None:
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        self._n_columns = matrix.shape[1]
        self._entries = (
            np.require(matrix.data, np.float64, ["C", "W"]),
            np.require(matrix.indices, np.int32, ["C", "W"]),
            matrix.indptr.astype(np.int64),
        )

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
    values: Floats, columns: Ints, starts: Ints, rows: Ints, first: int, slots: Ints, chunk: Floats
) -> None:
    """From column `first` on, `slots` has each column's place in the chunk, or −1."""
    for at in range(len(rows)):
        low, stop = starts[rows[at]], starts[rows[at] + 1]
        high = stop
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if columns[middle] < first else (low, middle)
        for entry in range(low, stop):
            offset = columns[entry] - first
            if offset >= len(slots):
                break
            if slots[offset] >= 0:
                chunk[at, slots[offset]] = values[entry]
