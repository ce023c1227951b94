"""What a sample's own values say about how it was measured."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Floats, Matrix, spans

DEPTH, MISSING = "sample depth", "share missing"


def _row_sums(values: Matrix, of: Callable[[Floats], Floats]) -> Floats:
    """`of` keeps a zero."""
    if isinstance(values, np.ndarray):
        return np.concatenate([of(values[rows]).sum(axis=1) for rows in spans(*values.shape)])
    stored = of(values.data), values.indices, values.indptr
    return np.asarray(sparse.csr_array(stored, shape=values.shape).sum(axis=1))


def _depth(values: Matrix) -> Floats:
    totals = _row_sums(values, np.nan_to_num)
    return np.log2(np.where(totals > 0, totals, np.nan))


def _share_missing(values: Matrix) -> Floats:
    return _row_sums(values, lambda chunk: 1.0 * np.isnan(chunk)) / int(values.shape[1])


REVEALED: dict[str, Callable[[Matrix], Floats]] = {DEPTH: _depth, MISSING: _share_missing}


def revealed_column(name: str, values: Matrix) -> list[str]:
    """From samples × all features to that column, written as a covariate is."""
    return [f"{each:.6g}" if np.isfinite(each) else "" for each in REVEALED[name](values)]
