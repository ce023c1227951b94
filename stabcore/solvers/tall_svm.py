"""The SVM of `svm.py` for many samples, by dual coordinate descent (Hsieh et al. 2008).

It keeps w = Xᵀβ instead of a Gram matrix, so a step costs one sample's values. The bias stays free,
as the multiplier of Σβ = 0. Under that constraint, centring the features changes nothing but the
speed, and it is done in the sums, so that sparse values stay sparse.

The optimum is approached, and not reached: it stops at liblinear's tolerance.
"""

from collections.abc import Callable

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, Singles, aligned
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.lanes import prefetch
from stabcore.solvers.rows import Rows, add_row, product, square

# How far the samples' margins may be from those that their β calls for, from end to end.
TOLERANCE = 0.1
# A fit that seems flat is taken further, down to this tolerance, as small weights show only then.
FLAT_TOLERANCE = 0.004
MOST_PASSES = 1000
NEAR_FLAT = 0.8
# Values that are read between two checkpoints.
STRETCH = 1 << 28
# What is held of each sample, in one cache line. The overlap is its product with the means.
_TARGET, _BOUND, _ALPHA, _OVERLAP, _REACH = range(5)
# Σβ, means · w, the bias, and the gradients past which a sample at a bound is set aside.
_IMBALANCE, _SHIFT, _BIAS, _LOWEST, _HIGHEST, _LEVEL, _STIFFNESS = range(7)


def solve(
    rows: Rows,
    targets: Floats,
    bounds: Floats,
    beta: Floats,
    checkpoint: Callable[[], None] = lambda: None,
    tolerance: float = TOLERANCE,
) -> tuple[Floats, float]:
    """Improve `beta` in place, from any start within its bounds. Returns w and the bias.

    The optimum is often flat. What the descent leaves of w would then rank features and decide
    classes by chance, so a fit that is no better than a constant is returned as that constant.
    """
    samples, weights = aligned((len(beta), 8)), aligned(rows.means.shape, np.float32)
    samples[:, _TARGET], samples[:, _BOUND], samples[:, _ALPHA] = targets, bounds, targets * beta
    active, weights[:] = np.flatnonzero(bounds), 0
    _start(rows, active, samples, weights, state := np.zeros(7))
    if len(free := np.flatnonzero((beta != 0) & (np.abs(beta) < bounds))):
        _gaps(rows, free, samples, weights, state, gaps := np.empty(len(free)))
        state[_BIAS] = np.median(gaps)
    stretch = STRETCH * len(beta) // max(1, rows.shorts.size + len(rows.singles)) + 1
    # The samples that are active, the steps so far, and the state of the shuffling.
    counts = np.array([len(active), 0, 1], dtype=np.int64)
    while counts[0] and counts[1] < (most := MOST_PASSES * len(active)):
        checkpoint()
        until = min(most, counts[1] + stretch)
        _descend(rows, active, samples, weights, state, counts, until, tolerance)
    beta[:] = targets * samples[:, _ALPHA]
    means = rows.unit * rows.means[: rows.n_features].astype(np.float64)
    centred = rows.unit * weights[: rows.n_features].astype(np.float64) - state[_IMBALANCE] * means
    bias, lead = float(state[_BIAS] - centred @ means), np.round(targets @ bounds, 6)
    constant, penalty = bounds.sum() - abs(lead) - 1e-6, centred @ centred / 2
    # The dual's value is near the optimum's, which spares most fits a pass over the samples.
    if targets @ beta - penalty > NEAR_FLAT * constant:
        weights[: rows.n_features], state[_SHIFT] = centred / rows.unit, -bias
        _gaps(rows, active, samples, weights, state, gaps := np.empty(len(active)))
        if penalty + bounds[active] @ np.maximum(0, targets[active] * gaps) >= constant:
            if tolerance <= FLAT_TOLERANCE:
                return 0 * centred, float(np.sign(lead))
            return solve(rows, targets, bounds, beta, checkpoint, tolerance / 6)
    return centred, bias


def seconds(n_samples: float, n_features: int, density: float = 1) -> float:
    """A rough CPU time of one fit at C = 1. With more features than samples it takes few passes."""
    passing = 1e-9 * n_features + 4e-9 * min(n_features, 2 * n_samples)
    return 1e-4 + n_samples * (5e-7 + passing * (1 if density == 1 else 16 * density))


@lean_kernel
def _start(rows: Rows, active: Ints, samples: Floats, weights: Singles, state: Floats) -> None:
    """`weights` are in the units of the rows' entries."""
    scale, level, mean_square = rows.unit * rows.unit, 0.0, 0.0
    for mean in rows.means:
        level += scale * mean * mean
    for place in range(len(active)):
        i, soon = active[place], active[place + 1 if place + 1 < len(active) else place]
        beta = samples[i, _TARGET] * samples[i, _ALPHA]
        overlap = scale * product(rows, i, rows.means, soon)
        centred = max(0.0, scale * square(rows, i) - 2 * overlap + level)
        samples[i, _OVERLAP], samples[i, _REACH] = overlap, centred
        mean_square += centred / len(active)
        if beta != 0:
            add_row(rows, i, beta, weights)
            state[_IMBALANCE] += beta
            state[_SHIFT] += beta * overlap
    # A constant feature of this squared size holds Σβ near 0 within a pass.
    state[_LEVEL], state[_STIFFNESS] = level, 0.05 * mean_square + 1e-6
    state[_LOWEST], state[_HIGHEST] = -np.inf, np.inf
    for i in active:
        samples[i, _REACH] = 1 / (samples[i, _REACH] + state[_STIFFNESS])


@lean_kernel
def _gaps(
    rows: Rows, free: Ints, samples: Floats, weights: Singles, state: Floats, gaps: Floats
) -> None:
    """The bias that each of these samples calls for."""
    for place, i in enumerate(free):
        margin = rows.unit * rows.unit * product(rows, i, weights, i) - state[_SHIFT]
        gaps[place] = samples[i, _TARGET] - margin


@lean_kernel
def _descend(
    rows: Rows,
    active: Ints,
    samples: Floats,
    weights: Singles,
    state: Floats,
    counts: Ints,
    until: int,
    tolerance: float,
) -> None:
    """Pass over the active samples, which come first. At the optimum, none is left active."""
    n_active, random = counts[0], np.uint64(counts[2])
    while counts[1] < until:
        for place in range(1, n_active):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = ((random >> np.uint64(32)) * np.uint64(place + 1)) >> np.uint64(32)
            active[place], active[other] = active[other], active[place]
        counts[1] += max(n_active, 100)
        is_whole = n_active == len(active)
        n_active, spread = _sweep(rows, active[:n_active], samples, weights, state)
        if spread <= tolerance and is_whole:
            counts[0] = 0
            return
        if spread <= tolerance or not n_active:
            n_active, state[_LOWEST], state[_HIGHEST] = len(active), -np.inf, np.inf
    counts[0], counts[2] = n_active, np.int64(random)


@inner_kernel
def _sweep(
    rows: Rows, active: Ints, samples: Floats, weights: Singles, state: Floats
) -> tuple[int, float]:
    """One step for each sample. Returns how many stay active, and the gradients' spread."""
    imbalance, shift, bias = state[_IMBALANCE], state[_SHIFT], state[_BIAS]
    scale, level = rows.unit * rows.unit, state[_LEVEL] + state[_STIFFNESS]
    kept, lowest, highest = 0, 0.0, 0.0
    ahead = 1 if rows.n_features > 256 else 4
    for place in range(len(active)):
        i, soon = active[place], active[place + ahead if place + ahead < len(active) else place]
        prefetch(samples, 8 * soon)
        own = samples[np.uint64(i)]
        target, bound, alpha = own[_TARGET], own[_BOUND], own[_ALPHA]
        margin = scale * product(rows, i, weights, soon)
        slope = target * (margin - shift + imbalance * (level - own[_OVERLAP]) + bias) - 1
        is_low, is_high = alpha == 0, alpha == bound
        if (is_low & (slope > state[_HIGHEST])) | (is_high & (slope < state[_LOWEST])):
            continue
        active[place], active[kept], kept = active[kept], i, kept + 1
        if (is_low & (slope >= 0)) | (is_high & (slope <= 0)):
            continue
        own[_ALPHA] = min(bound, max(0.0, alpha - slope * own[_REACH]))
        lowest, highest = min(lowest, slope), max(highest, slope)
        change = target * (own[_ALPHA] - alpha)
        imbalance, shift = imbalance + change, shift + change * own[_OVERLAP]
        add_row(rows, i, change, weights)
    pull = state[_STIFFNESS] * imbalance
    state[_IMBALANCE], state[_SHIFT], state[_BIAS] = imbalance, shift, bias + pull
    state[_LOWEST] = lowest if lowest < 0 else -np.inf
    state[_HIGHEST] = highest if highest > 0 else np.inf
    return kept, highest - lowest + abs(pull)
