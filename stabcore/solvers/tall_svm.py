"""The SVM of `svm.py` for many samples, by dual coordinate descent (Hsieh et al. 2008).

It keeps w = Xᵀβ instead of a Gram matrix, so a step costs one sample's values. The bias stays free,
as the multiplier of Σβ = 0. Under that constraint, centring the features changes nothing but the
speed, and it is done in the sums, so that sparse values stay sparse.

The optimum is approached, and not reached: it stops at liblinear's tolerance.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, Singles, spans
from stabcore.kernels.compiling import lean_kernel

# With more training samples than this, a Gram matrix is too slow to solve on.
MOST_FOR_GRAM = 2000
# How far the samples' margins may be from those that their β calls for, from end to end.
TOLERANCE = 0.1
MOST_PASSES = 1000


class Rows:
    """Samples × features in single precision, dense or sparse."""

    def __init__(self, values: Singles | sparse.csr_array) -> None:
        self.values = values
        self.entries: tuple[Singles, Ints, Ints]
        n, d = values.shape
        if isinstance(values, np.ndarray):
            self.entries = values.reshape(-1), np.empty(0, np.int32), d * np.arange(n + 1)
            squares = np.vecdot(values, values)
        else:
            features = values.indices.astype(np.int32, copy=False)
            self.entries = values.data, features, values.indptr.astype(int)
            squares = sparse.csr_array((values.data**2, features, values.indptr), (n, d)).sum(
                axis=1
            )
        self.means = self.weights(np.full(n, 1 / n))
        self.overlaps = (values @ self.means.astype(np.float32)).astype(np.float64)
        self.squares = np.maximum(squares - 2 * self.overlaps + self.means @ self.means, 0)

    @classmethod
    def of(cls, columns: Matrix) -> Self:
        """From features × samples."""
        if not isinstance(columns, np.ndarray):
            parts = columns.data.astype(np.float32), columns.indices, columns.indptr
            return cls(sparse.csc_array(parts, shape=columns.shape[::-1]).tocsr())
        values = np.empty(columns.shape[::-1], dtype=np.float32)
        for span in spans(columns.shape[1], 1, 256):
            values[span] = columns[:, span].T
        return cls(values)

    def only(self, features: Flags) -> "Rows":
        if isinstance(self.values, np.ndarray):
            return Rows(self.values.compress(features, axis=1))
        return Rows(self.values[:, features])

    def weights(self, beta: Floats) -> Floats:
        return np.asarray(beta.astype(np.float32) @ self.values, dtype=np.float64)

    def solve(
        self,
        targets: Floats,
        bounds: Floats,
        beta: Floats,
        checkpoint: Callable[[], None] = lambda: None,
        tolerance: float = TOLERANCE,
    ) -> tuple[Floats, float]:
        """Improve `beta` in place, from any start within its bounds. Returns w and the bias."""
        everyone, rng = np.flatnonzero(bounds), np.random.default_rng(0)
        weights, level = self.weights(beta).astype(np.float32), float(self.means @ self.means)
        # A constant feature of this squared size holds Σβ near 0 within a pass.
        stiffness = 0.05 * self.squares.mean() + 1e-6
        free = (beta != 0) & (np.abs(beta) < bounds)
        gaps = targets - self.values @ weights + self.means @ weights
        bias = np.median(gaps[free]) if free.any() else 0.0
        # Σβ, means · w, the bias, and the gradients past which a sample at a bound is set aside.
        state = np.array([beta.sum(), self.overlaps @ beta, bias, -np.inf, np.inf])
        fixed = (*self.entries, self.overlaps, self.squares, level, stiffness, targets, bounds)
        active, work = everyone.copy(), 0
        while work < MOST_PASSES * len(everyone):
            checkpoint()
            rng.shuffle(active)
            is_whole, work = len(active) == len(everyone), work + max(len(active), 100)
            kept, spread = _sweep(*fixed, active, beta, weights, state)
            active = active[:kept]
            if spread <= tolerance:
                if is_whole:
                    break
                active, state[3:] = everyone.copy(), (-np.inf, np.inf)
        centred = weights - state[0] * self.means
        return centred, float(state[2] - centred @ self.means)


@lean_kernel
def _sweep(
    values: Singles,
    features: Ints,
    starts: Ints,
    overlaps: Floats,
    squares: Floats,
    level: float,
    stiffness: float,
    targets: Floats,
    bounds: Floats,
    active: Ints,
    beta: Floats,
    weights: Singles,
    state: Floats,
) -> tuple[int, float]:
    """One step for each active sample. Returns how many stay active, and the gradients' spread."""
    imbalance, overlap, bias = state[0], state[1], state[2]
    kept, lowest, highest = 0, 0.0, 0.0
    for place in range(len(active)):
        i, product = active[place], np.float32(0)
        row, columns = values[starts[i] : starts[i + 1]], features[starts[i] : starts[i + 1]]
        if len(features):
            for j in range(len(row)):
                product += row[j] * weights[np.uint32(columns[j])]
        else:
            for j in range(len(row)):
                product += row[j] * weights[j]
        margin = product - overlap + imbalance * (level - overlaps[i] + stiffness) + bias
        slope, alpha = targets[i] * margin - 1, targets[i] * beta[i]
        if (alpha == 0 and slope > state[4]) or (alpha == bounds[i] and slope < state[3]):
            continue
        active[kept], kept = i, kept + 1
        better = alpha - slope / (squares[i] + stiffness)
        better = 0.0 if better < 0 else bounds[i] if better > bounds[i] else better
        if better != alpha:
            lowest = slope if slope < lowest else lowest
            highest = slope if slope > highest else highest
            change, beta[i] = targets[i] * (better - alpha), targets[i] * better
            imbalance, overlap = imbalance + change, overlap + change * overlaps[i]
            factor = np.float32(change)
            if len(features):
                for j in range(len(row)):
                    weights[np.uint32(columns[j])] += factor * row[j]
            else:
                for j in range(len(row)):
                    weights[j] += factor * row[j]
    state[0], state[1], state[2] = imbalance, overlap, bias + stiffness * imbalance
    state[3], state[4] = lowest if lowest < 0 else -np.inf, highest if highest > 0 else np.inf
    return kept, highest - lowest + abs(stiffness * imbalance)
