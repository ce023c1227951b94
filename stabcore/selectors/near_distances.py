"""Manhattan distances among thousands of samples, exact only where they can make a neighbour.

The others are lower bounds, from the training set's 16-bit rows, which take a fifth of the time.
"""

import numpy as np

from stabcore.kernels.arrays import MANY_ROWS, Floats, Ints, Shorts, spans
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import if_less, load, pair_products, total, zeros
from stabcore.sampling.training import TrainingSet
from stabcore.selectors import manhattan
from stabcore.solvers.rows import LINE

# Below these numbers, computing all distances exactly is as quick.
FEWEST_SAMPLES, FEWEST_FEATURES = MANY_ROWS, 200
# So many of a probe's distances are exact from the start. Two classes seldom need more.
NEAREST = 64
# Features and samples that are summed at a time. The sums then fit 32 bits, and the rows the cache.
STRETCH, BAND = 4096, 32


class NearDistances:
    """`values` is probes × samples. In each row, those up to the probe's `reach` are exact."""

    def __init__(self, training: TrainingSet, probes: Ints) -> None:
        self.probes, self.reach = probes, np.full(len(probes), np.inf)
        is_small = training.n_samples < FEWEST_SAMPLES or training.n_features < FEWEST_FEATURES
        if is_small or training.is_sparse or training.binary:
            self.values = manhattan.distances(training, probes)
            return
        rows, self.values = training.rows, np.zeros((len(probes), training.n_samples))
        for span in spans(training.n_samples, rows.shorts.shape[1], 1 << 23):
            training.checkpoint()
            _add_minima(rows.shorts, probes, span.start, span.stop, self.values)
        # |a − b| = a + b − 2 min(a, b), and each value is within half a unit of its entry.
        sums, self._error = rows.shorts.sum(axis=1), rows.unit * training.n_features + 1e-6
        for own, probe in zip(self.values, probes, strict=True):
            own[:] = (sums + sums[probe] - 2 * own) * rows.unit - self._error
        self.reach[:] = -np.inf
        self._refine(
            training, np.array([np.partition(own, NEAREST)[NEAREST] for own in self.values])
        )

    def extend(self, training: TrainingSet, farthest: Floats) -> bool:
        """Given each probe's farthest neighbour by `values`, make sure of its true neighbours.

        Returns whether they must be searched again.
        """
        if not (is_short := farthest > self.reach).any():
            return False
        self._refine(training, np.where(is_short, farthest + 2 * self._error, self.reach))
        return True

    def _refine(self, training: TrainingSet, reach: Floats) -> None:
        wanted = (self.values > self.reach[:, None]) & (self.values <= reach[:, None])
        for span in spans(len(wanted), int(np.count_nonzero(wanted)) // len(wanted), 1 << 20):
            slots, others = np.divmod(np.flatnonzero(wanted[span]), training.n_samples)
            exact = manhattan.of_pairs(training, self.probes[span][slots], others)
            self.values[span][slots, others] = exact
        # Two probes read their distance from either row.
        among = self.values[:, self.probes]
        self.values[:, self.probes], self.reach = np.maximum(among, among.T), reach


@lean_kernel
def _add_minima(shorts: Shorts, probes: Ints, first: int, last: int, found: Floats) -> None:
    """Σ min(probe, sample) for these samples. Four probes share each load of one."""
    width = shorts.shape[1]
    for band in range(first, last, BAND):
        for start in range(0, width, STRETCH):
            for top in range(len(probes) - 1, -1, -4):
                a, b = probes[top] * width, probes[top - (top > 0)] * width
                c, d = probes[top - 2 * (top > 1)] * width, probes[top - 3 * (top > 2)] * width
                for other in range(band, min(last, band + BAND)):
                    to_a = to_b = to_c = to_d = pair_products(zeros(shorts), 0)
                    for j in range(start, min(width, start + STRETCH), LINE):
                        x, p, q = (
                            load(shorts, other * width + j),
                            load(shorts, a + j),
                            load(shorts, b + j),
                        )
                        to_a += pair_products(if_less(x, p, x, p), 1)
                        to_b += pair_products(if_less(x, q, x, q), 1)
                        p, q = load(shorts, c + j), load(shorts, d + j)
                        to_c += pair_products(if_less(x, p, x, p), 1)
                        to_d += pair_products(if_less(x, q, x, q), 1)
                    for below, sums in enumerate((to_a, to_b, to_c, to_d)):
                        if below <= top:
                            found[top - below, other] += total(sums)
