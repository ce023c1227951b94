"""Array types and chunk sizes that the whole core shares."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import DOUBLES, HOLDS_EIGHT, load, prefetch, store, transposed, zeros

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Shorts: TypeAlias = NDArray[np.int16]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Words: TypeAlias = NDArray[np.uint64]
Matrix: TypeAlias = Floats | sparse.csr_array
Arrays: TypeAlias = Mapping[str, NDArray[Any]]

# One megabyte of float64: a chunk stays in cache, and no temporary rivals the matrix.
CHUNK_CELLS = 1 << 17
MANY_ROWS = 2000


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Like `np.empty`, but at the start of a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, dtype=np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def spans(length: int, breadth: int, cells: int = CHUNK_CELLS) -> Iterator[slice]:
    """Cut `length` items of `breadth` cells each into slices of about `cells` cells."""
    step = max(1, cells // max(1, breadth))
    for start in range(0, length, step):
        yield slice(start, min(start + step, length))


def dense(chunk: Matrix) -> Floats:
    return cast(Floats, chunk.toarray()) if sparse.issparse(chunk) else chunk  # type: ignore[union-attr]


def strip_of(values: Floats, rows: Ints, columns: slice) -> Floats:
    """`values[rows, columns]`. Of thousands of short rows, NumPy would wait for each in turn."""
    first, last, step = columns.indices(values.shape[1])
    if len(rows) < MANY_ROWS or step != 1 or not values.flags.c_contiguous:
        return values[rows, columns]
    _copy_rows(values, rows.astype(np.int64), first, strip := np.empty((len(rows), last - first)))
    return strip


@lean_kernel
def _copy_rows(values: Floats, rows: Ints, first: int, strip: Floats) -> None:
    for at in range(len(rows)):
        soon = rows[min(at + 8, len(rows) - 1)] * values.shape[1] + first
        for j in range(0, min(strip.shape[1], 64) + DOUBLES, DOUBLES):
            prefetch(values, soon + j)
        source, target = values[rows[at], first:], strip[at]
        for j in range(len(target)):
            target[j] = source[j]


def weighted_sums(chunk: Matrix, weights: Floats) -> Floats:
    """From features × samples and rows × samples to rows × features."""
    if len(weights) == 1:
        return np.asarray(chunk @ weights[0])[None]
    n_features, n = chunk.shape
    is_plain = isinstance(chunk, np.ndarray) and chunk.flags.carray and chunk.dtype == np.float64
    if is_plain and n_features < DOUBLES and len(weights) < DOUBLES:
        return np.array([chunk @ each for each in weights])
    if not is_plain or n_features < DOUBLES or weights.size > 8 * CHUNK_CELLS:
        return np.ascontiguousarray(weights @ chunk.T)
    across = aligned((-(-len(weights) // DOUBLES), n, DOUBLES))
    padded = np.zeros((len(across) * DOUBLES, n))
    padded[: len(weights)] = weights
    across[:] = padded.reshape(-1, DOUBLES, n).transpose(0, 2, 1)
    sums = np.empty((len(weights), n_features))
    _multiply(chunk, across, sums)
    return sums


@lean_kernel
def _multiply(chunk: Floats, across: Floats, sums: Floats) -> None:
    """Eight features by eight rows at a time. With so few rows, BLAS would spend longer copying
    the chunk than multiplying it. The last eight features may overlap those before them."""
    n_features, n = chunk.shape
    for start in range(0, n_features, DOUBLES):
        first = start if start + DOUBLES <= n_features else n_features - DOUBLES
        x = chunk[first:]
        for group in range(len(across)):
            a = b = c = d = e = f = g = h = zeros(chunk)
            for i in range(n):
                weights = load(across, (group * n + i) * DOUBLES)
                a, b = a + x[0, i] * weights, b + x[1, i] * weights
                c, d = c + x[2, i] * weights, d + x[3, i] * weights
                if HOLDS_EIGHT:
                    e, f = e + x[4, i] * weights, f + x[5, i] * weights
                    g, h = g + x[6, i] * weights, h + x[7, i] * weights
            for i in range(0 if HOLDS_EIGHT else n):
                weights = load(across, (group * n + i) * DOUBLES)
                e, f = e + x[4, i] * weights, f + x[5, i] * weights
                g, h = g + x[6, i] * weights, h + x[7, i] * weights
            row = group * DOUBLES
            for by_feature in transposed((a, b, c, d, e, f, g, h)):
                if row < len(sums):
                    store(sums, row * n_features + first, by_feature)
                row += 1


def unit_rows(rows: Floats) -> Floats:
    """Centre each row and give it length 1; a constant row becomes zeros."""
    centred = np.ascontiguousarray(rows - rows.mean(axis=1, keepdims=True))
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    centred /= np.where(lengths > 0, lengths, 1)
    return centred


def finite_or_none(values: Floats) -> list[float | None]:
    """As JSON takes them."""
    return [value if -np.inf < value < np.inf else None for value in values.tolist()]


def mean_of_defined(values: Floats) -> Floats:
    """Over the first axis, without the NaNs."""
    defined = (~np.isnan(values)).sum(axis=0)
    means: Floats = np.nansum(values, axis=0) / np.where(defined > 0, defined, np.nan)
    return means
