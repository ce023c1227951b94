"""The soft-margin linear SVM of libsvm (hinge loss, free bias), solved on a Gram matrix.

With β = αy the dual is: minimise ½βᵀKβ − yᵀβ subject to Σβ = 0 and 0 ≤ yβ ≤ bound. A bag that
holds a sample c times gives it the bound c·C, which is the same problem as with c copies.

Pairwise steps (SMO; Fan, Chen and Lin 2005) find which variables are off their bounds, and Newton
steps solve for those exactly. SMO alone would need thousands of steps to reach the precision at
which a ranking of weights no longer depends on the starting point.
"""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import inner_kernel, kernel
from stabcore.kernels.factors import SLACK, backward, factorise, forward, remove
from stabcore.kernels.lanes import (
    DOUBLES,
    if_less,
    least,
    load,
    load_first,
    most,
    positions,
    store,
    total,
    zeros,
)

# Below this share of Σ|β|, the terms of a weight have cancelled and rounding is left.
NOISE = 1e-9
# This solver is exact, so `tall_svm` takes its place only where that is so many times as quick.
WORTH_DESCENT = 1.5
_TOLERANCE = 1e-10
_AT_BOUND = 1e-13
_RIDGE = 1e-12
_MAX_ROUNDS = 1_000_000
# The rows of the solver's state: first by sample, then by free variable.
_LOW, _HIGH, _BETA, _GRADIENT, _DIAGONAL, _UPDATED = range(6)
_FLOOR, _CEILING, _MOVED, _DOWNHILL, _ALIVE, _STEP, _ALONG, _ACROSS, _PIVOTS, _SPARE = range(6, 16)


def one_against_rest(labels: Ints, n_classes: int) -> Floats:
    """The ±1 targets, problems × samples. Two classes are one problem, with class 1 positive."""
    positives = np.arange(n_classes) if n_classes > 2 else np.array([1])
    return np.where(labels == positives[:, None], 1.0, -1.0)


def solve(gram: Floats, targets: Floats, bounds: Floats, beta: Floats) -> float:
    """Take `beta` from any feasible start to the optimum, in place, and return the bias."""
    samples, sizes = np.arange(len(beta))[None], np.array([len(beta)])
    biases = solve_all(gram[None], targets[None], bounds[None], samples, sizes, beta[None, None])
    return float(biases[0, 0])


def seconds(n_samples: float, n_features: int) -> float:
    """A rough CPU time of one fit, once there is a Gram matrix."""
    return 2e-5 + n_samples**2 * (3e-9 + 2e-11 * min(n_samples, n_features))


@kernel
def solve_all(
    grams: Floats, targets: Floats, bounds: Floats, samples: Ints, sizes: Ints, betas: Floats
) -> Floats:
    """`solve` for bags × problems × samples of β. Returns the biases, bags × problems.

    A bag's Gram matrix is that of the first `sizes[bag]` of `samples[bag]`, in the corner of
    `grams[bag]`. `targets` is problems × samples, and `bounds` is bags × samples.
    """
    width = (grams.shape[1] + SLACK + DOUBLES) & -DOUBLES
    state, factors = np.empty((16, width)), np.empty((grams.shape[1], width))
    free, biases = np.empty(width, np.int64), np.empty((len(betas), len(targets)))
    for bag in range(len(betas)):
        gram, n = grams[bag], sizes[bag]
        for problem in range(len(targets)):
            for cell in range(0, state.size, DOUBLES):
                store(state, cell, zeros(state))
            for i in range(n):
                sample = samples[bag, i]
                limit = targets[problem, sample] * bounds[bag, sample]
                state[_HIGH if limit > 0 else _LOW, i] = limit
                state[_BETA, i], state[_DIAGONAL, i] = betas[bag, problem, sample], gram[i, i]
                state[_GRADIENT, i] = -targets[problem, sample]
            biases[bag, problem] = _solve(gram, n, state, factors, free)
            for i in range(n):
                betas[bag, problem, samples[bag, i]] = state[_BETA, i]
    return biases


@inner_kernel
def _solve(gram: Floats, n: int, state: Floats, factors: Floats, free: Ints) -> float:
    scale = 0.0
    for i in range(n):
        scale = state[_DIAGONAL, i] if state[_DIAGONAL, i] > scale else scale
        if state[_BETA, i] != 0:
            _add_row(state[_GRADIENT], gram, n, i, state[_BETA, i])
    for _ in range(_MAX_ROUNDS):
        # With a literal 0, Numba would compile the Newton step twice.
        size, length = n - n, 0.0
        for i in range(n):
            free[size] = i
            size += (state[_BETA, i] > state[_LOW, i]) & (state[_BETA, i] < state[_HIGH, i])
            length += abs(state[_BETA, i])
        if size > 1:
            _newton(gram, n, state, factors, free, size)
        # The second term is the rounding error of the gradient.
        tolerance = _TOLERANCE + 1e-15 * scale * length
        # Pair steps get about as much work as the next Newton step will be.
        for _ in range(4 + size // 8 + size * size * size // (60 * n)):
            lowest, highest = _pair_step(gram, n, state, tolerance)
            if highest - lowest <= tolerance:
                return _bias(gram, n, state)
    raise ArithmeticError("The SVM did not converge.")


@inner_kernel
def _bias(gram: Floats, n: int, state: Floats) -> float:
    """With every variable at a bound, a range of biases is optimal, and libsvm takes its middle.

    A variable that rounding left just off its bound would pin the bias to one end instead.
    """
    for i in range(n):
        low, high, beta = state[_LOW, i], state[_HIGH, i], state[_BETA, i]
        near = _AT_BOUND * (high - low)
        state[_BETA, i] = low if beta - low < near else high if high - beta < near else beta
    lowest, highest = _pair_step(gram, n, state, np.inf)
    return -(lowest + highest) / 2


@inner_kernel
def _add_row(sums: Floats, gram: Floats, n: int, row: int, factor: float) -> None:
    for j in range(0, n, DOUBLES):
        store(sums, j, load(sums, j) + factor * load_first(gram, row * gram.shape[1] + j, n - j))


@inner_kernel
def _pair_step(gram: Floats, n: int, state: Floats, tolerance: float) -> tuple[float, float]:
    """Improve the best pair of variables, unless the optimality gap is closed already.

    Returns the gap's ends: the lowest gradient that can rise and the highest that can fall.
    """
    low, high, beta = state[_LOW], state[_HIGH], state[_BETA]
    gradient, diagonal = state[_GRADIENT], state[_DIAGONAL]
    lows, places = zeros(state) + np.inf, zeros(state)
    highs = zeros(state) - np.inf
    for j in range(0, n, DOUBLES):
        can_rise = if_less(load(beta, j), load(high, j), load(gradient, j), np.inf)
        can_fall = if_less(load(low, j), load(beta, j), load(gradient, j), -np.inf)
        places = if_less(can_rise, lows, positions() + j, places)
        lows = if_less(can_rise, lows, can_rise, lows)
        highs = if_less(highs, can_fall, can_fall, highs)
    lowest, highest = least(lows), most(highs)
    if highest - lowest <= tolerance:
        return lowest, highest
    rising = int(least(if_less(lowest, lows, np.inf, places)))

    gains, row = zeros(state), rising * gram.shape[1]
    for j in range(0, n, DOUBLES):
        excess = if_less(load(low, j), load(beta, j), load(gradient, j) - lowest, 0.0)
        bends = diagonal[rising] + load(diagonal, j) - 2 * load_first(gram, row + j, n - j)
        gain = excess * abs(excess) / if_less(bends, 1e-12, 1e-12, bends)
        places = if_less(gains, gain, positions() + j, places)
        gains = if_less(gains, gain, gain, gains)
    falling = int(least(if_less(gains, most(gains), np.inf, places)))

    curvature = diagonal[rising] + diagonal[falling] - 2 * gram[rising, falling]
    room_up, room_down = high[rising] - beta[rising], beta[falling] - low[falling]
    step = (gradient[falling] - lowest) / (curvature if curvature > 1e-12 else 1e-12)
    step = step if step < room_up else room_up
    step = step if step < room_down else room_down
    beta[rising] = high[rising] if step == room_up else beta[rising] + step
    beta[falling] = low[falling] if step == room_down else beta[falling] - step
    other = falling * gram.shape[1]
    for j in range(0, n, DOUBLES):
        change = load_first(gram, row + j, n - j) - load_first(gram, other + j, n - j)
        store(gradient, j, load(gradient, j) + step * change)
    return lowest, highest


@inner_kernel
def _newton(gram: Floats, n: int, state: Floats, factors: Floats, free: Ints, size: int) -> None:
    """Minimise over the free variables, fixing each one that runs into a bound on the way.

    On Σδ = 0, adding a constant to K changes nothing, but makes it invertible wherever the
    minimum is unique. Where it is not, the ridge sends the step along the flat direction until
    a bound stops it.
    """
    beta, gradient, updated = state[_BETA], state[_GRADIENT], state[_UPDATED]
    floor, ceiling, moved = state[_FLOOR], state[_CEILING], state[_MOVED]
    downhill, alive, step = state[_DOWNHILL], state[_ALIVE], state[_STEP]
    along, across, pivots, spare = state[_ALONG], state[_ACROSS], state[_PIVOTS], state[_SPARE]
    shift = level = 0.0
    for a in range(size):
        shift, level = shift + state[_DIAGONAL, free[a]], level + gradient[free[a]]
    shift, level = shift / size + 1e-12, level / size
    store(alive, size, zeros(state))
    for a in range(size):
        i = np.uint64(free[a])
        floor[a], ceiling[a], moved[a] = state[_LOW, i], state[_HIGH, i], beta[i]
        downhill[a], alive[a] = level - gradient[i], 1.0
        for b in range(np.uint64(a), np.uint64(size)):
            factors[a, b] = gram[i, np.uint64(free[b])] + shift
    factorise(factors, pivots, size, _RIDGE * shift)

    for n_alive in range(size, 1, -1):
        for a in range(0, size, DOUBLES):
            store(step, a, load(downhill, a) * load(alive, a))
            store(spare, a, load(alive, a))
        forward(factors, size, step, along)
        forward(factors, size, spare, across)
        # The multiple of the second solution that gives Σδ = 0.
        cross = square = sums = zeros(state)
        for a in range(0, size, DOUBLES):
            scaled = if_less(0.0, load(alive, a), load(across, a) / load(pivots, a), 0.0)
            cross, square = cross + scaled * load(along, a), square + scaled * load(across, a)
        balance = total(cross) / total(square)
        for a in range(0, size, DOUBLES):
            store(spare, a, (load(along, a) - balance * load(across, a)) / load(pivots, a))
        backward(factors, size, spare, step)

        for a in range(0, size, DOUBLES):
            sums += load(step, a)
        drift, lengths, places = total(sums) / n_alive, zeros(state) + 1, zeros(state)
        for a in range(0, size, DOUBLES):
            change = (load(step, a) - drift) * load(alive, a)
            store(step, a, change)
            room = if_less(0.0, change, load(ceiling, a), load(floor, a)) - load(moved, a)
            reach = if_less(abs(room), abs(change), room / change, 1.0)
            places = if_less(reach, lengths, positions() + a, places)
            lengths = if_less(reach, lengths, reach, lengths)
        length = least(lengths)
        for a in range(0, size, DOUBLES):
            point = load(moved, a) + length * load(step, a)
            point = if_less(point, load(floor, a), load(floor, a), point)
            store(moved, a, if_less(load(ceiling, a), point, load(ceiling, a), point))
            store(downhill, a, load(downhill, a) * (1 - length))
        if length == 1:
            break
        blocked = int(least(if_less(length, lengths, np.inf, places)))
        moved[blocked] = ceiling[blocked] if step[blocked] > 0 else floor[blocked]
        alive[blocked] = 0.0
        remove(factors, pivots, size, blocked, spare)

    # Rounding can spoil a nearly singular step, so keep it only if the objective fell.
    for j in range(0, n, DOUBLES):
        store(updated, j, load(gradient, j))
    for a in range(size):
        _add_row(updated, gram, n, free[a], moved[a] - beta[free[a]])
    rise = 0.0
    for a in range(size):
        rise += (moved[a] - beta[free[a]]) * (gradient[free[a]] + updated[free[a]] - 2 * level)
    if rise <= 0:
        for a in range(size):
            beta[free[a]] = moved[a]
        for j in range(0, n, DOUBLES):
            store(gradient, j, load(updated, j))
