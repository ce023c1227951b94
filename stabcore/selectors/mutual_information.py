"""Mutual information between each feature and the class."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import xlogy

from stabcore.kernels.arrays import Floats, Ints, spans
from stabcore.kernels.compiling import kernel
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector


class MutualInformation(Selector):
    """Mutual information with the class in nats, exact from the contingency table."""

    method: Literal["mutual_information"] = "mutual_information"
    bins: int = Field(default=5, ge=2, le=100)
    """A feature with more distinct values is cut into this many equal-frequency bins."""

    citation: ClassVar[str] = "Cover and Thomas 1991"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        """N·I = Σ h(cell) − Σ h(bin) − Σ h(class) + h(N), with h(c) = c·log c for a count c."""
        sizes = bags.class_sizes.sum(axis=1)
        possible = np.arange(sizes.max() + 1)
        h = xlogy(possible, possible)
        scores = np.empty((len(bags), training.n_features))
        scores[:] = (xlogy(sizes, sizes) - xlogy(bags.class_sizes, bags.class_sizes).sum(1))[
            :, None
        ]
        for span, counts in self._bin_counts(training, bags):
            _add_bin(scores, span.start, counts, h)
        scores /= sizes[:, None]
        # The terms cancel, so the error is absolute: without this, independence would not tie.
        return np.round(scores, 12, out=scores)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        cells = shape.n_samples * shape.n_features
        return 1e-10 * cells * (1 if shape.binary else 200 + self.bins * n_bags)

    def _bin_counts(self, training: TrainingSet, bags: Bags) -> Iterator[tuple[slice, Floats]]:
        """For each bin in turn, how many samples of each bag and class are in it."""
        sizes = bags.class_sizes.reshape(-1, 1)
        if training.binary:
            for span in spans(training.n_features, len(sizes)):
                ones = training.combine(bags.by_class, span)
                yield span, ones
                yield span, sizes - ones
            return
        for span, chunk in training.chunks():
            codes = self._codes(training, span, chunk)
            for code in range(self.bins):
                yield span, bags.by_class @ (codes == code).T.astype(np.float64)

    def _codes(self, training: TrainingSet, span: slice, chunk: Floats) -> NDArray[np.uint8]:
        def cut() -> NDArray[np.uint8]:
            return _equal_frequency_bins(chunk, np.argsort(chunk, axis=1), self.bins)

        # Keeping the codes of sparse data would expand it whole.
        return (
            cut() if training.is_sparse else training.shared(("bins", self.bins, span.start), cut)
        )


@kernel
def _equal_frequency_bins(chunk: Floats, order: Ints, n_bins: int) -> NDArray[np.uint8]:
    """Equal values share the bin of their middle; a feature with few values keeps them apart."""
    n = chunk.shape[1]
    codes = np.empty(chunk.shape, dtype=np.uint8)
    starts = np.empty(n + 1, dtype=np.int64)
    for j in range(len(chunk)):
        n_values = 0
        for place in range(n):
            if place == 0 or chunk[j, order[j, place]] != chunk[j, order[j, place - 1]]:
                starts[n_values] = place
                n_values += 1
        starts[n_values] = n
        for value in range(n_values):
            start, stop = starts[value], starts[value + 1]
            code = value if n_values <= n_bins else (start + stop) * n_bins // (2 * n)
            for place in range(start, stop):
                codes[j, order[j, place]] = code
    return codes


@kernel
def _add_bin(scores: Floats, first: int, counts: Floats, h: Floats) -> None:
    n_classes = len(counts) // len(scores)
    for bag in range(len(scores)):
        for j in range(counts.shape[1]):
            in_bin, cells = 0, 0.0
            for label in range(n_classes):
                count = int(counts[bag * n_classes + label, j])
                in_bin += count
                cells += h[count]
            scores[bag, first + j] += cells - h[in_bin]
