"""How alike two features are, for the measures that credit a close substitute."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.kernels.arrays import Floats, Ints, spans
from stabcore.preprocessing import Pipeline

MAX_SIMILAR_PAIRS = 20_000_000
CACHED_CELLS = 1 << 23
MOST_AMONG = 400


class Similarity(ABC):
    """Two features are similar from `threshold` up."""

    def __init__(self, threshold: float, draw_order: Ints) -> None:
        self.threshold = threshold
        self.draw_order = draw_order
        """All features, in an order for random draws that the file's column order cannot change."""

    @abstractmethod
    def between(self, first: Ints, second: Ints) -> Floats:
        """From 0 to 1, and 1 for a feature with itself."""

    def among(self, lists: Sequence[Ints]) -> "Similarity":
        """The same for the features of these lists alone, found once for all their pairs."""
        features = np.unique(np.concatenate(lists))
        return _Among(self, features) if 0 < len(features) <= MOST_AMONG else self

    def above_threshold(self, first: Ints, second: Ints) -> Floats:
        values = self.between(first, second)
        return np.where(values >= self.threshold, values, 0)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """The similarities from the threshold up, among all features."""
        everything = np.arange(len(self.draw_order))
        chunks = [everything[span] for span in spans(len(everything), 1, 2048)]
        rows, n_pairs = [], 0
        for chunk in chunks:
            parts = [sparse.csr_array(self.above_threshold(chunk, other)) for other in chunks]
            rows.append(sparse.hstack(parts))
            if (n_pairs := n_pairs + rows[-1].nnz) > 2 * MAX_SIMILAR_PAIRS:
                raise InputError(
                    "too-many-similar-features",
                    f"Over {MAX_SIMILAR_PAIRS:,} pairs of features are similar at the threshold "
                    f"{self.threshold}. Raise it.",
                )
        return sparse.vstack(rows, format="csr")


class GivenSimilarity(Similarity):
    def __init__(self, matrix: Floats, threshold: float) -> None:
        super().__init__(threshold, np.arange(len(matrix)))
        self._matrix = matrix

    def between(self, first: Ints, second: Ints) -> Floats:
        return self._matrix[first[:, None], second]


class _Among(Similarity):
    def __init__(self, source: Similarity, features: Ints) -> None:
        super().__init__(source.threshold, features)
        self._features, self._matrix = features, source.between(features, features)

    def between(self, first: Ints, second: Ints) -> Floats:
        return self._matrix[self._features.searchsorted(first)][
            :, self._features.searchsorted(second)
        ]


class Correlations(Similarity):
    """Absolute correlations over all samples."""

    def __init__(self, whole: Pipeline, threshold: float) -> None:
        super().__init__(threshold, np.argsort(whole.data.name_hashes))
        self.name_hashes = whole.data.name_hashes
        self._whole, self._cached_cells = whole, 0
        self._cache: dict[bytes, Floats] = {}

    def directions(self, features: Ints) -> Floats:
        """A unit vector a feature. Small data is held whole, and otherwise the latest lists."""
        data = self._whole.data
        if len(data.features) * len(data.all_rows) <= CACHED_CELLS and not data.is_sparse:
            return data.shared("directions", lambda: self._whole.directions(slice(None)))[features]
        key = features.astype(np.int64).tobytes()
        if key not in self._cache:
            while self._cached_cells > CACHED_CELLS:
                self._cached_cells -= self._cache.pop(next(iter(self._cache))).size
            self._cache[key] = self._whole.directions(features)
            self._cached_cells += self._cache[key].size
        return self._cache[key]

    def between(self, first: Ints, second: Ints) -> Floats:
        left = self.directions(first)
        right = left if second is first else self.directions(second)
        # Rounded, so that copies reach 1 and equal correlations fall on one side of a threshold.
        return np.where(first[:, None] == second, 1.0, np.abs(left @ right.T).round(13))
