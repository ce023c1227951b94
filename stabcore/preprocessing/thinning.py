"""Keep each read with the chance that brings its sample to a common depth.

Dividing by the depth would not do for sparse counts: a deeper sample would still have fewer zeros.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Ints
from stabcore.kernels.randomness import scramble
from stabcore.preprocessing.normalization import LibrarySize, low_end, usable
from stabcore.preprocessing.step import Chunk, Step

# Depths are rounded down to this many steps a doubling, so that training sets share their draws.
STEPS_AN_OCTAVE = 4


@dataclass(frozen=True, eq=False)
class Thinning(Step):
    depth: float

    name = "thinning"

    @classmethod
    def fit(cls, data: DataView, rows: Ints) -> Self:
        """The depth of the shallowest sample, unless that one is far below the next."""
        totals = usable(data.totals[rows])
        depth = max(totals.min(), low_end(totals) / 2)
        return cls(float(2 ** (np.floor(STEPS_AN_OCTAVE * np.log2(depth)) / STEPS_AN_OCTAVE)))

    def apply(self, chunk: Chunk) -> None:
        data = chunk.data
        by_depth = data.shared(Thinning, lambda: lru_cache(2)(lambda depth: _thin(data, depth)))
        chunk.values = by_depth(self.depth)[:, chunk.features].toarray()[chunk.rows]

    @cached_property
    def for_new_samples(self) -> LibrarySize:
        """The mean of the draw, since a sample's score must not be random."""
        return LibrarySize(self.depth)


def _thin(data: DataView, depth: float) -> sparse.csc_array:
    """Each sample's draw depends on its own values alone, and not on the order of the columns."""
    pieces = []
    for chunk in data.whole(data.all_rows):
        piece = sparse.csr_array(chunk)
        for start, stop in zip(piece.indptr[:-1], piece.indptr[1:], strict=True):
            counts, names = piece.data[start:stop], data.name_hashes[piece.indices[start:stop]]
            drawn = np.flatnonzero(counts < 2.0**53)
            drawn = drawn[np.argsort(names[drawn])]
            share = depth / usable(counts[drawn].sum())
            if share >= 1:
                counts *= share
            else:
                rng = np.random.default_rng(scramble(counts.view(np.uint64) ^ names)[drawn].sum())
                counts[drawn] = rng.binomial(counts[drawn].round().astype(np.int64), share)
        piece.eliminate_zeros()
        pieces.append(piece.astype(np.float64))
    return sparse.csc_array(sparse.vstack(pieces))
