"""Rank tests: Wilcoxon's rank sum, Kruskal and Wallis's, and Spearman's.

Each is (n − 1) times the share of the variance of a feature's ranks that the outcome explains.
The samples are sorted once for each feature, and a bag's ranks are running sums of its counts.
Zeros are left out of that order: they share one rank, and the outcome's contrasts sum to zero.
"""

from typing import ClassVar, Literal

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.kernels.compiling import lean_kernel
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector


class Wilcoxon(Selector):
    """The rank-sum or Kruskal-Wallis chi-square, or that of Spearman's test for a response."""

    method: Literal["wilcoxon"] = "wilcoxon"

    outcomes: ClassVar[tuple[str, ...]] = ("classes", "continuous")
    citation: ClassVar[str] = "Wilcoxon 1945; Kruskal and Wallis 1952"
    growth: ClassVar[float] = 1

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        scores = np.empty((training.n_features, len(bags)))
        counts, contrasts = np.ascontiguousarray(bags.counts), _contrasts(bags)
        ranks = np.empty(training.n_samples)
        for span, order in training.shared("sorted", lambda: _sorted_chunks(training)):
            training.checkpoint()
            _chi_squares(*order, counts, contrasts, ranks, scores[span])
        return np.ascontiguousarray(scores.T)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        return 2e-9 * (5 + n_bags) * shape.n_values

    def working_bytes(self, shape: JobShape) -> int:
        return int(5 * shape.n_values)


def _contrasts(bags: Bags) -> Floats:
    """Bags × contrasts × samples. The squares of their products with a feature's ranks add up to
    the sum of squares that the outcome explains."""
    counts = bags.counts[:, None, :]
    if bags.outcome.n_contrasts > 1:
        sizes = bags.class_sizes[:, :, None]
        shares = sizes / sizes.sum(axis=1, keepdims=True)
        by_class = bags.by_class.reshape(len(bags), bags.n_classes, -1)
        return np.ascontiguousarray((by_class - counts * shares) / np.sqrt(sizes))
    levels = bags.outcome.levels
    tied = np.array([np.bincount(levels, each) for each in bags.counts])
    ranks = (tied.cumsum(axis=1) - (tied + tied.sum(axis=1, keepdims=True)) / 2)[:, None, levels]
    lengths = np.sqrt((counts * ranks**2).sum(axis=2, keepdims=True))
    return np.ascontiguousarray(counts * ranks / np.where(lengths > 0, lengths, 1))


def _sorted_chunks(training: TrainingSet) -> list[tuple[slice, tuple[Ints, Ints, Ints, Flags]]]:
    """For each chunk of features: where each one's entries start, how many are negative, the
    entries' samples by rising value, and which entries end a run of equal values."""
    chunks = []
    for span, chunk in training.chunks():
        # Rounded, so that values that are equal on paper tie.
        values = chunk.round(12)
        order = np.argsort(values, axis=1)
        values = np.take_along_axis(values, order, axis=1)
        stored, ends_run = values != 0, np.diff(values, axis=1, append=np.inf) != 0
        starts = np.append(0, stored.sum(axis=1).cumsum())
        samples = order[stored].astype(np.int32)
        chunks.append((span, (starts, (values < 0).sum(axis=1), samples, ends_run[stored])))
    return chunks


@lean_kernel
def _chi_squares(
    starts: Ints,
    n_negative: Ints,
    samples: Ints,
    ends_run: Flags,
    counts: Floats,
    contrasts: Floats,
    ranks: Floats,
    scores: Floats,
) -> None:
    for bag in range(len(counts)):
        size = 0.0
        for i in range(counts.shape[1]):
            size += counts[bag, i]
        for j in range(len(scores)):
            own, ends = samples[starts[j] : starts[j + 1]], ends_run[starts[j] : starts[j + 1]]
            first, below, tied, cubes, negative = 0, 0.0, 0.0, 0.0, 0.0
            for place in range(len(own)):
                tied += counts[bag, np.uint64(own[place])]
                if ends[place]:
                    while first <= place:
                        ranks[first] = below + tied / 2
                        first += 1
                    below, cubes, tied = below + tied, cubes + tied * tied * tied, 0.0
                    negative = below if place < n_negative[j] else negative
            zeros, explained = size - below, 0.0
            for c in range(contrasts.shape[1]):
                total = 0.0
                for place in range(len(own)):
                    # Counted from the rank of the zeros.
                    rank = (
                        ranks[place] - negative + (zeros if place >= n_negative[j] else -zeros) / 2
                    )
                    total += rank * contrasts[bag, c, np.uint64(own[place])]
                explained += total * total
            spread = (size * size * size - cubes - zeros * zeros * zeros) / 12
            is_defined = spread > 0 and explained > 1e-20 * spread
            scores[j, bag] = (size - 1) * explained / spread if is_defined else 0.0
