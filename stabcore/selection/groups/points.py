"""Features as points in sample space: centred, of length 1, so that distance² = 2(1 − r)."""

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Floats, Ints, Matrix, Singles, dense, spans, unit_rows
from stabcore.kernels.compiling import kernel


class Points:
    """Sparse features stay uncentred, since centring would fill them.

    That changes no product with a centred vector, and a sum of them can be centred afterwards.
    """

    def __init__(self, columns: Matrix) -> None:
        self.count, self.dimensions = columns.shape
        self._rows: Matrix
        if sparse.issparse(columns):
            chunks = (dense(columns[span]) for span in spans(*columns.shape))
            lengths = np.concatenate([chunk.std(axis=1) for chunk in chunks]) * self.dimensions**0.5
            inverse = 1 / np.where(lengths > 1e-12, lengths, np.inf)
            self._rows = self._quick = sparse.csr_array(sparse.diags_array(inverse) @ columns)
        else:
            self._rows = unit_rows(columns)
            self._quick = self._rows.astype(np.float32)
        self._buffer: Singles = np.empty(0, dtype=np.float32)
        self.error = 1e-6 + 1e-7 * self.dimensions
        """A bound on the error of `products`."""

    def vectors(self, which: Ints | slice) -> Floats:
        return _centred(self._rows[which])

    def products(self, centres: Floats, first: int = 0) -> Singles:
        """Each centre with every point from `first` on. The next call overwrites them."""
        others = self._quick[first:] if first else self._quick
        size = len(centres) * others.shape[0]
        if len(self._buffer) < size:
            self._buffer = np.empty(size, dtype=np.float32)
        products = self._buffer[:size].reshape(len(centres), -1)
        if sparse.issparse(others):
            products[:] = centres @ others.T
        else:
            np.matmul(centres.astype(np.float32), others.T, out=products)
        return products

    def exact_products(self, centres: Floats, rows: Ints, points: Ints) -> Floats:
        """The products of centres[rows[i]] with points[i], in double precision."""
        products = np.empty(len(rows))
        for span in spans(len(rows), self.dimensions):
            products[span] = np.vecdot(centres[rows[span]], self.vectors(points[span]))
        return products

    def sums(self, weights: sparse.csr_array) -> Floats:
        """For each row of weights, the weighted sum of the points."""
        if sparse.issparse(self._rows):
            return _centred(weights @ self._rows)
        starts, points = (part.astype(np.int64) for part in (weights.indptr, weights.indices))
        return _weighted_sums(self._rows, starts, points, weights.data.astype(np.float64))


@kernel
def _weighted_sums(rows: Floats, starts: Ints, points: Ints, weights: Floats) -> Floats:
    """SciPy's sparse product, but with vector instructions."""
    sums = np.zeros((len(starts) - 1, rows.shape[1]))
    for row in range(len(sums)):
        for entry in range(starts[row], starts[row + 1]):
            point, weight = np.uint64(points[entry]), weights[entry]
            for i in range(rows.shape[1]):
                sums[row, i] += weight * rows[point, i]
    return sums


def _centred(rows: Matrix) -> Floats:
    if not sparse.issparse(rows):
        return rows
    filled = dense(rows)
    filled -= filled.mean(axis=1, keepdims=True)
    return filled
