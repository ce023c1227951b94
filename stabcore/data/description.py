"""What a block's values show at a glance: their gaps, their signs and their lowest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.data.outline import Block
from stabcore.kernels.arrays import Floats, Matrix, spans

# Squares of larger values, summed over many samples, would overflow.
MAX_MAGNITUDE = 1e100


def describe(
    name: str,
    matrix: Any,
    features: Sequence[str] = (),
    samples: Sequence[str] = (),
    digest: Callable[[Any], None] = lambda _: None,
) -> Block:
    """One pass over a block's values, which also hands them to `digest`."""
    n_samples, n_features = matrix.shape
    is_sparse = sparse.issparse(matrix)
    n_negative = 0
    gaps, binary, minimum = [], True, 0.0 if is_sparse else np.inf
    for chunk in _stored_chunks(matrix, digest):
        missing = np.isnan(chunk)
        present = chunk[~missing]
        if present.size and np.abs(present).max() > MAX_MAGNITUDE:
            raise _too_large(matrix, features, samples)
        if is_sparse:
            gaps.append(np.diff(np.searchsorted(np.flatnonzero(missing), matrix.indptr)))
        else:
            gaps.append(missing.sum(axis=1))
        binary = binary and bool(((present == 0) | (present == 1)).all())
        n_negative += int(np.count_nonzero(present < 0))
        minimum = min(minimum, present.min(initial=np.inf))
    by_sample = np.concatenate(gaps)
    absent = np.flatnonzero(by_sample == n_features)
    return Block(
        name=name,
        n_features=n_features,
        n_samples=n_samples - len(absent),
        absent=absent.tolist(),
        n_missing=int(by_sample.sum()) - len(absent) * n_features,
        binary=binary,
        n_negative=n_negative,
        minimum=float(minimum) if minimum < np.inf else 0,
    )


def _stored_chunks(matrix: Any, digest: Callable[[Any], None]) -> Iterator[Floats]:
    """Yield the stored values in row order, hashing them and their places on the way."""
    if sparse.issparse(matrix):
        for part in (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data):
            digest(part)
        yield matrix.data
        return
    for rows in spans(*matrix.shape):
        chunk = np.ascontiguousarray(matrix[rows])
        digest(chunk.data)
        yield chunk


def _too_large(matrix: Matrix, features: Sequence[str], samples: Sequence[str]) -> InputError:
    rows, columns = ((matrix > MAX_MAGNITUDE) + (matrix < -MAX_MAGNITUDE)).nonzero()
    feature = features[columns[0]]
    return InputError(
        "value-out-of-range",
        f"Sample {samples[rows[0]]!r} has the value {matrix[rows[0], columns[0]]} for feature "
        f"{feature!r}. Values must be finite and within ±{MAX_MAGNITUDE:g}.",
        column=feature,
    )
