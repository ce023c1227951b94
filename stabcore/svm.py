"""The soft-margin linear SVM of libsvm (hinge loss, free bias), solved on a Gram matrix.

With β = αy the dual is: minimise ½βᵀKβ − yᵀβ subject to Σβ = 0 and 0 ≤ yβ ≤ bound. A bag that
holds a sample c times gives it the bound c·C, which is the same problem as with c copies.

Pairwise steps (SMO; Fan, Chen and Lin 2005) find which variables are off their bounds, and Newton
steps solve for those exactly. SMO alone would need thousands of steps to reach the precision at
which a ranking of weights no longer depends on the starting point.
"""

import numpy as np

from stabcore.arrays import Floats, Ints, kernel

_TOLERANCE = 1e-10
_RIDGE = 1e-12
_MAX_ROUNDS = 1_000_000
# Loops that index by an unsigned number skip the check for negative indices, and so vectorise.
_index = np.uint64


def one_against_rest(labels: Ints, n_classes: int) -> Floats:
    """The ±1 targets, problems × samples. Two classes are one problem, with class 1 positive."""
    positives = np.arange(n_classes) if n_classes > 2 else np.array([1])
    return np.where(labels == positives[:, None], 1.0, -1.0)


@kernel
def solve(gram: Floats, targets: Floats, bounds: Floats, beta: Floats) -> float:
    """Take `beta` from any feasible start to the optimum, in place, and return the bias."""
    n = len(beta)
    low = np.minimum(targets * bounds, 0.0)
    high = np.maximum(targets * bounds, 0.0)
    diagonal = np.diag(gram).copy()
    gradient = -targets
    for i in range(n):
        if beta[i] != 0:
            _add_row(gradient, gram, i, beta[i])
    scale = max(diagonal.max(), 1e-300)

    for _ in range(_MAX_ROUNDS):
        free = np.flatnonzero((beta > low) & (beta < high))
        if len(free) > 1:
            _newton(gram, free, low, high, beta, gradient)
        # The second term is the rounding error of the gradient.
        tolerance = _TOLERANCE + 1e-15 * scale * np.abs(beta).sum()
        # About as much work as the next Newton step will be.
        budget = 8 + len(free) // 2 + len(free) ** 3 // (150 * n)
        for _ in range(budget):
            lowest, highest = _pair_step(gram, diagonal, low, high, beta, gradient, tolerance)
            if highest - lowest <= tolerance:
                return -(lowest + highest) / 2
    raise ArithmeticError("The SVM did not converge.")


@kernel
def _add_row(total: Floats, matrix: Floats, row: int, factor: float) -> None:
    for j in range(len(total)):
        total[j] += factor * matrix[_index(row), j]


@kernel
def _pair_step(
    gram: Floats,
    diagonal: Floats,
    low: Floats,
    high: Floats,
    beta: Floats,
    gradient: Floats,
    tolerance: float,
) -> tuple[float, float]:
    """Improve the best pair of variables, unless the optimality gap is closed already.

    Returns the gap's ends: the lowest gradient that can rise and the highest that can fall.
    """
    n = len(beta)
    rising, lowest = 0, np.inf
    for i in range(n):
        candidate = gradient[i] if beta[i] < high[i] else np.inf
        if candidate < lowest:
            rising, lowest = i, candidate
    falling, highest, best_gain = 0, -np.inf, 0.0
    row = gram[rising]
    for j in range(n):
        candidate = gradient[j] if beta[j] > low[j] else -np.inf
        highest = max(highest, candidate)
        excess = max(candidate - lowest, 0.0)
        curvature = max(diagonal[rising] + diagonal[j] - 2 * row[j], 1e-12)
        if excess * excess > best_gain * curvature:
            falling, best_gain = j, excess * excess / curvature
    if highest - lowest > tolerance:
        curvature = max(diagonal[rising] + diagonal[falling] - 2 * row[falling], 1e-12)
        room_up, room_down = high[rising] - beta[rising], beta[falling] - low[falling]
        step = min((gradient[falling] - lowest) / curvature, room_up, room_down)
        beta[rising] = high[rising] if step == room_up else beta[rising] + step
        beta[falling] = low[falling] if step == room_down else beta[falling] - step
        other = gram[falling]
        for j in range(n):
            gradient[j] += step * (row[j] - other[j])
    return lowest, highest


@kernel
def _newton(
    gram: Floats, free: Ints, low: Floats, high: Floats, beta: Floats, gradient: Floats
) -> None:
    """Minimise over the free variables, fixing each one that runs into a bound on the way.

    On Σδ = 0, adding a constant to K changes nothing, but makes it invertible wherever the
    minimum is unique. Where it is not, the ridge sends the step along the flat direction until
    a bound stops it.
    """
    size = len(free)
    shift = 1e-12
    for i in free:
        shift += gram[i, i] / size
    factor = np.empty((size, size))
    for a in range(size):
        for b in range(_index(a), _index(size)):
            factor[a, b] = gram[_index(free[a]), _index(free[b])] + shift
    _cholesky(factor, _RIDGE * shift)

    moved = beta[free]
    downhill = gradient[free].mean() - gradient[free]
    alive = np.ones(size)
    for n_alive in range(size, 1, -1):
        step, balance = _back_substitute(factor, downhill * alive), _back_substitute(factor, alive)
        step -= balance * (step.sum() / balance.sum())
        step -= alive * (step.sum() / n_alive)
        length, blocked = 1.0, -1
        for a in range(size):
            room = (high[free[a]] if step[a] > 0 else low[free[a]]) - moved[a]
            if step[a] != 0 and room / step[a] < length:
                length, blocked = max(room / step[a], 0.0), a
        for a in range(size):
            moved[a] = min(max(moved[a] + length * step[a], low[free[a]]), high[free[a]])
            downhill[a] *= 1 - length
        if blocked < 0:
            break
        moved[blocked] = high[free[blocked]] if step[blocked] > 0 else low[free[blocked]]
        alive[blocked] = 0
        _remove(factor, blocked)

    # Rounding can spoil a nearly singular step, so keep it only if the objective fell.
    change = moved - beta[free]
    updated = gradient.copy()
    for a in range(size):
        _add_row(updated, gram, free[a], change[a])
    slopes = gradient[free] + updated[free]
    if (change * (slopes - slopes.mean())).sum() <= 0:
        beta[free] = moved
        gradient[:] = updated


@kernel
def _cholesky(matrix: Floats, ridge: float) -> None:
    """Overwrite the upper triangle with U, where UᵀU = matrix + ridge·I."""
    size = _index(len(matrix))
    one, two, three, four = _index(1), _index(2), _index(3), _index(4)
    for i in range(size):
        # Four rows at a time, as the stores are what costs.
        in_fours = i - i % four
        for k in range(_index(0), in_fours, four):
            a, b = matrix[k, i], matrix[k + one, i]
            c, d = matrix[k + two, i], matrix[k + three, i]
            target, above = matrix[i, i:], matrix[k : k + four, i:]
            for j in range(len(target)):
                target[j] -= a * above[0, j] + b * above[1, j] + c * above[2, j] + d * above[3, j]
        for k in range(in_fours, i):
            a = matrix[k, i]
            for j in range(i, size):
                matrix[i, j] -= a * matrix[k, j]
        pivot = np.sqrt(max(matrix[i, i], 0.0) + ridge)
        for j in range(i, size):
            matrix[i, j] *= 1 / pivot
        matrix[i, i] = pivot


@kernel
def _back_substitute(factor: Floats, right: Floats) -> Floats:
    """Solve UᵀU x = right."""
    size = len(right)
    x = right.copy()
    for i in range(size):
        value = x[i] / factor[i, i]
        x[i] = value
        row, rest = factor[i, i + 1 :], x[i + 1 :]
        for j in range(len(rest)):
            rest[j] -= value * row[j]
    for i in range(size - 1, -1, -1):
        row, rest = factor[i, i + 1 :], x[i + 1 :]
        total = 0.0
        for j in range(len(rest)):
            total += row[j] * rest[j]
        x[i] = (x[i] - total) / factor[i, i]
    return x


@kernel
def _remove(factor: Floats, gone: int) -> None:
    """Take one variable out of the factor: Givens rotations fold its row into those below."""
    spill = factor[gone].copy()
    factor[gone, gone:] = 0
    factor[:gone, gone] = 0
    factor[gone, gone] = 1
    for i in range(gone + 1, len(factor)):
        radius = np.sqrt(factor[i, i] ** 2 + spill[i] ** 2)
        cosine, sine = factor[i, i] / radius, spill[i] / radius
        row, rest = factor[i, i:], spill[i:]
        for j in range(len(row)):
            row[j], rest[j] = cosine * row[j] + sine * rest[j], cosine * rest[j] - sine * row[j]
