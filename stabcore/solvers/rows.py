"""A training set by sample, in few bytes, for work that waits for memory and needs few digits.

A dense value takes 16 bits, which places it within 1/65,000 of the largest one. A sparse value
takes single precision.
"""

from typing import NamedTuple

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, Shorts, Singles, aligned
from stabcore.kernels.compiling import inlined_kernel, lean_kernel
from stabcore.kernels.lanes import (
    DOUBLES,
    SINGLES,
    load,
    load_shorts,
    prefetch,
    store,
    total,
    zeros,
)

# The values of a cache line. Dense rows are filled up to whole lines with zeros.
LINE = 2 * SINGLES
LARGEST = 32767
# Samples that are transposed together.
BAND = 256


class Rows(NamedTuple):
    """Samples × features. A value is `unit` times its entry in `shorts`, or else in `singles`."""

    shorts: Shorts
    singles: Singles
    features: Ints
    """The feature of each of `singles`."""
    starts: Ints
    """Where each sample's `singles` start."""
    unit: float
    means: Singles
    """Of each feature's entries, and then zeros up to the rows' width."""
    n_features: int


def rows_from(columns: Matrix) -> Rows:
    """From features × samples."""
    d, n = columns.shape
    if not isinstance(columns, np.ndarray):
        size, by_feature = columns.nnz, (columns.data, columns.indices, columns.indptr)
        entries = np.empty(size, np.float32), np.empty(size, np.int32), np.zeros(n + 1, np.int64)
        _transpose_sparse(*by_feature, *entries)
        means = np.asarray(columns @ np.full(n, 1 / n), np.float32)
        return Rows(np.empty((0, 0), np.int16), *entries, 1.0, means, d)
    columns = np.ascontiguousarray(columns)
    largest = _describe(columns, centres := np.empty(d))
    unit = largest / LARGEST if largest > 1e-20 else 1.0
    rows = _dense(n, centres / unit, unit)
    _transpose(columns, 1 / unit, rows.shorts)
    return rows


def only(rows: Rows, kept: Flags, in_place: bool = False) -> tuple[Rows, Ints]:
    """With these features alone, and where each of them stood. Those at the end fill the gaps.

    Sparse rows are always changed `in_place`.
    """
    places = np.arange(n_kept := int(np.count_nonzero(kept)))
    gaps, moved = np.flatnonzero(~kept[:n_kept]), n_kept + np.flatnonzero(kept[n_kept:])
    places[gaps] = moved
    if len(rows.starts):
        slots = np.full(len(kept), -1, np.int32)
        slots[places] = np.arange(n_kept)
        _renumber(rows.singles, rows.features, rows.starts, slots)
        singles = rows.singles[: rows.starts[-1]]
        return rows._replace(singles=singles, means=rows.means[places], n_features=n_kept), places
    fewer = _dense(
        len(rows.shorts), rows.means[places], rows.unit, rows.shorts if in_place else None
    )
    _gather(rows.shorts, n_kept, gaps.astype(np.uint32), moved.astype(np.uint32), fewer.shorts)
    return fewer, places


def _dense(n: int, means: Floats | Singles, unit: float, room: Shorts | None = None) -> Rows:
    padded = np.zeros(-(-len(means) // LINE) * LINE, np.float32)
    padded[: len(means)] = means
    no_entries = np.empty(0, np.float32), np.empty(0, np.int32), np.empty(0, np.int64)
    cells = aligned((n * len(padded),), np.int16) if room is None else room.reshape(-1)
    shorts = cells[: n * len(padded)].reshape(n, len(padded))
    return Rows(shorts, *no_entries, unit, padded, len(means))


@inlined_kernel
def product(rows: Rows, i: int, weights: Singles, soon: int) -> float:
    """Of a sample's entries with the weights. Meanwhile, the sample `soon` is asked for."""
    if len(rows.starts):
        values = rows.singles[rows.starts[i] : rows.starts[i + 1]]
        features, found = rows.features[rows.starts[i] :], np.float32(0)
        for j in range(len(values)):
            found += values[j] * weights[np.uint32(features[j])]
        return float(found)
    shorts, width = rows.shorts, rows.shorts.shape[1]
    one = two = zeros(weights)
    for j in range(0, width, LINE):
        prefetch(shorts, soon * width + j)
        one += load_shorts(shorts, i * width + j) * load(weights, j)
        two += load_shorts(shorts, i * width + j + SINGLES) * load(weights, j + SINGLES)
    return float(total(one + two))


@inlined_kernel
def add_row(rows: Rows, i: int, factor: float, weights: Singles) -> None:
    """weights += factor · the sample's entries."""
    single = np.float32(factor)
    if len(rows.starts):
        values = rows.singles[rows.starts[i] : rows.starts[i + 1]]
        features = rows.features[rows.starts[i] :]
        for j in range(len(values)):
            weights[np.uint32(features[j])] += single * values[j]
        return
    width = rows.shorts.shape[1]
    for j in range(0, width, SINGLES):
        store(weights, j, load(weights, j) + single * load_shorts(rows.shorts, i * width + j))


@inlined_kernel
def square(rows: Rows, i: int) -> float:
    """The sum of a sample's squared entries."""
    sums, found, width = zeros(rows.means), 0.0, rows.shorts.shape[1]
    for j in range(0, width, SINGLES):
        entries = load_shorts(rows.shorts, i * width + j)
        sums += entries * entries
    if len(rows.starts):
        for value in rows.singles[rows.starts[i] : rows.starts[i + 1]]:
            found += value * value
    return found + float(total(sums))


@lean_kernel
def _describe(columns: Floats, means: Floats) -> float:
    """Fill in the means, and return the largest size of a value."""
    bits, largest, sign = columns.view(np.int64), 0, (1 << 63) - 1
    for j in range(len(columns)):
        means[j] = columns[j].sum() / columns.shape[1]
        # Sizes order as their bits do, and only a maximum of integers is vectorised.
        for i in range(columns.shape[1]):
            largest = max(largest, bits[j, i] & sign)
    return float(np.int64(largest).view(np.float64))


@lean_kernel
def _transpose(columns: Floats, factor: float, shorts: Shorts) -> None:
    d, n = columns.shape
    for top in range(0, n, BAND):
        for first in range(0, d, LINE):
            tile = columns[first : first + LINE]
            for i in range(top, min(n, top + BAND)):
                if i % DOUBLES == 0:
                    for j in range(len(tile)):
                        prefetch(tile, j * n + i + 2 * DOUBLES)
                line = shorts[i, first:]
                for j in range(LINE):
                    line[j] = 0
                for j in range(len(tile)):
                    line[j] = np.int32(np.rint(tile[j, np.uint64(i)] * factor))


@lean_kernel
def _transpose_sparse(
    values: Floats, samples: Ints, ends: Ints, singles: Singles, features: Ints, starts: Ints
) -> None:
    """SciPy would take one more copy of the values, at the peak of a study's memory."""
    for entry in range(len(singles)):
        starts[samples[entry]] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    for j in range(len(ends) - 2, -1, -1):
        for entry in range(ends[j], ends[j + 1]):
            starts[samples[entry]] = place = starts[samples[entry]] - 1
            singles[place], features[place] = values[entry], j


@lean_kernel
def _gather(shorts: Shorts, n_kept: int, gaps: Ints, moved: Ints, fewer: Shorts) -> None:
    """Both may start at one address: nothing is written over before it has been read."""
    for i in range(len(shorts)):
        source, target = shorts[i], fewer[i]
        for j in range(0, len(target), LINE):
            store(target, j, load(source, j))
        for at in range(len(gaps)):
            target[gaps[at]] = source[moved[at]]
        for j in range(n_kept, len(target)):
            target[j] = 0


@lean_kernel
def _renumber(values: Singles, features: Ints, starts: Ints, slots: Ints) -> None:
    """Give each feature its slot, and drop those whose slot is −1."""
    start = n_kept = np.uint64(0)
    for i in range(1, len(starts)):
        for entry in range(start, np.uint64(starts[i])):
            slot = slots[np.uint32(features[entry])]
            values[n_kept], features[n_kept] = values[entry], slot
            n_kept += np.uint64(slot >= 0)
        start, starts[i] = np.uint64(starts[i]), n_kept
