"""Steps that divide each sample by its size."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Normalization(Step):
    """A sample's size is found from all its features, once, however many chunks are read."""

    keeps_outliers = True

    @property
    def most_negative(self) -> float:
        return 0

    @abstractmethod
    def factors_of(self, samples: Floats) -> Floats:
        """What to multiply each row of samples × all features by. Missing values come as 0."""

    def factors(self, data: DataView, rows: Ints) -> Floats:
        known = self._known.setdefault(data, np.full(len(data.all_rows), np.nan))
        if len(new := rows[np.isnan(known[rows])]):
            chunks = (np.nan_to_num(chunk, copy=False) for chunk in data.whole(new))
            known[new] = np.concatenate([self.factors_of(chunk) for chunk in chunks])
        return known[rows]

    def apply(self, chunk: Chunk) -> None:
        chunk.factors = self.factors(chunk.data, chunk.rows)
        chunk.values *= chunk.factors[:, None]

    @cached_property
    def _known(self) -> WeakKeyDictionary[DataView, Floats]:
        return WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class LibrarySize(Normalization):
    """Each sample is scaled to the same total."""

    total: float = 1e6

    name = "library_size"

    def factors_of(self, samples: Floats) -> Floats:
        return self.total / usable(samples.sum(axis=1))


def usable(totals: Floats) -> Floats:
    """Totals to divide by. A sample with next to nothing in it stays as it is."""
    return np.where(totals > 1e-150, totals, 1)


def low_end(values: Floats) -> float:
    """About the tenth percentile, and never the lowest of three or more, which may have failed."""
    return float(np.sort(values)[max(len(values) // 10, int(len(values) > 2))])
