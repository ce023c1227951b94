"""Features as points in sample space: centred, of length 1, so that distance² = 2(1 − r)."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stabcore.arrays import Floats, Ints, Matrix, dense, spans
from stabcore.preprocessing import unit_rows


class Points:
    """Sparse features stay uncentred, since centring would fill them.

    That changes no product with a centred vector, and a sum of them can be centred afterwards.
    """

    def __init__(self, columns: Matrix) -> None:
        self.count, self.dimensions = columns.shape
        self._rows: Matrix
        if sparse.issparse(columns):
            blocks = (dense(columns[span]) for span in spans(*columns.shape))
            lengths = np.concatenate([block.std(axis=1) for block in blocks]) * self.dimensions**0.5
            inverse = 1 / np.where(lengths > 1e-12, lengths, np.inf)
            self._rows = self._quick = sparse.csr_array(sparse.diags_array(inverse) @ columns)
        else:
            self._rows = unit_rows(columns)
            self._quick = self._rows.astype(np.float32)
        self.error = 1e-6 + 1e-7 * self.dimensions
        """A bound on the error of `products`."""

    def vectors(self, which: Ints | slice) -> Floats:
        return _centred(self._rows[which])

    def products(self, centres: Floats, first: int = 0) -> NDArray[np.float32]:
        """Each centre with every point from `first` on, in single precision."""
        others = self._quick[first:] if first else self._quick
        product = centres.astype(others.dtype) @ others.T
        return np.ascontiguousarray(product, dtype=np.float32)

    def exact_products(self, centres: Floats, rows: Ints, points: Ints) -> Floats:
        """The products of centres[rows[i]] with points[i], in double precision."""
        products = np.empty(len(rows))
        for span in spans(len(rows), self.dimensions):
            products[span] = np.vecdot(centres[rows[span]], self.vectors(points[span]))
        return products

    def sums(self, weights: sparse.csr_array) -> Floats:
        """For each row of weights, the weighted sum of the points."""
        return _centred(weights @ self._rows)


def _centred(rows: Matrix) -> Floats:
    if not sparse.issparse(rows):
        return rows
    filled = dense(rows)
    filled -= filled.mean(axis=1, keepdims=True)
    return filled
