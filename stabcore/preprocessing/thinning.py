"""Keep each read with the chance that brings its sample to a common depth.

Dividing by the depth would not do for sparse counts: a deeper sample would still have fewer zeros.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.sparse_rows import SparseRows
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints, spans
from stabcore.kernels.randomness import scramble
from stabcore.preprocessing.normalization import LibrarySize, Normalization, low_end, usable
from stabcore.preprocessing.step import Chunk, Step

# Depths are rounded down to this many steps a doubling, so that training sets share their draws.
STEPS_AN_OCTAVE, DRAWS_HELD = 4, 2
# A feature dominates if its share of the reads, as a root mean square, is above this.
DOMINANT_SHARE, MOST_DOMINANT = 0.2, 3


@dataclass(frozen=True, eq=False)
class Thinning(Step):
    depth: float
    dominant: tuple[int, ...] = ()
    """Features whose reads do not count towards the depth. If one blooms, the rest stay level."""

    name = "thinning"

    @classmethod
    def fit(cls, data: DataView, rows: Ints, without_dominant: bool = False) -> Self:
        """The depth of the shallowest sample, unless that one is far below the next."""
        dominant = _dominant(data, rows) if without_dominant else ()
        totals = usable(data.totals[rows] - _reads_of(data, rows, dominant))
        depth = max(totals.min(), low_end(totals) / 2)
        rounded = 2 ** (np.floor(STEPS_AN_OCTAVE * np.log2(depth)) / STEPS_AN_OCTAVE)
        return cls(float(rounded), dominant)

    def apply(self, chunk: Chunk) -> None:
        data, key = chunk.data, (self.depth, self.dominant)
        latest: dict[object, SparseRows] = data.shared(Thinning, dict)
        if key not in latest and len(latest) == DRAWS_HELD:
            del latest[next(iter(latest))]
        latest[key] = thinned = latest.pop(key, None) or _thin(data, *key)
        chunk.values = thinned.read(data.stored(chunk.rows), chunk.features)

    @cached_property
    def for_new_samples(self) -> Step:
        """The mean of the draw, since a sample's score must not be random."""
        if self.dominant:
            return PartialLibrarySize(self.depth, np.array(self.dominant))
        return LibrarySize(self.depth)


@dataclass(frozen=True, eq=False)
class PartialLibrarySize(Normalization):
    """Each sample is scaled so that all features but some have the same total."""

    total: float
    without: Ints

    name = "partial_library_size"

    def factors_of(self, samples: Floats) -> Floats:
        return self.total / usable(np.delete(samples, self.without, axis=1).sum(axis=1))


def _dominant(data: DataView, rows: Ints) -> tuple[int, ...]:
    """The largest feature, for as long as it dominates what is left."""
    distinct, firsts = np.unique(rows, return_index=True)
    found: tuple[int, ...] = ()
    while len(found) < MOST_DOMINANT:
        weights = usable(data.totals[rows] - _reads_of(data, rows, found)) ** -2 / len(rows)
        shares = np.sqrt(_sums_of_squares(data, distinct, np.minimum(weights[firsts], 1)))
        shares[list(found)] = 0
        if shares.max() <= DOMINANT_SHARE:
            break
        found += (int(shares.argmax()),)
    return tuple(sorted(found))


def _sums_of_squares(data: DataView, rows: Ints, weights: Floats) -> Floats:
    sums = np.zeros(len(data.features))
    for span in spans(len(rows), data.values.size // len(data.all_rows)):
        chunk = sparse.csr_array(data.rows(rows[span]))
        chunk.data = np.nan_to_num(chunk.data) ** 2
        sums += weights[span] @ chunk
    return sums


def _reads_of(data: DataView, rows: Ints, features: tuple[int, ...]) -> Floats:
    if not features:
        return np.zeros(len(rows))
    return np.asarray(np.nansum(data.read(rows, np.array(features)), axis=1))


def _thin(data: DataView, depth: float, dominant: tuple[int, ...]) -> SparseRows:
    """Each sample's draw depends on its own values alone, and not on the order of the columns."""
    counted = np.ones(len(data.features), dtype=bool)
    counted[list(dominant)] = False

    def thin(counts: Floats, features: Ints) -> None:
        names, drawn = (
            data.name_hashes[features],
            np.flatnonzero((counts >= 0) & (counts < 2.0**53)),
        )
        drawn = drawn[np.argsort(names[drawn])]
        share = depth / usable(counts[drawn] @ counted[features[drawn]])
        if share >= 1:
            counts *= share
        else:
            rng = np.random.default_rng(scramble(counts.view(np.uint64) ^ names)[drawn].sum())
            counts[drawn] = rng.binomial(counts[drawn].round().astype(np.int64), share)

    return data.sparse_rows.changed(thin)
