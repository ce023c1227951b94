"""A likelihood with a ridge penalty, by L-BFGS."""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import inner_kernel, kernel
from stabcore.kernels.likelihood import Likelihood, loss_and_residuals

TOLERANCE = 1e-6
MOST_STEPS = 500
MEMORY = 8


def fit_nested(
    model: Likelihood, weights: Floats, train: Floats, lengths: Ints, penalties: Floats
) -> Floats:
    """Minimise loss + penalty · |coefficients|² / 2 on the first features of features × samples.

    `lengths` rise, and each has its own penalty. Returns lengths × (intercept, features) × columns.
    """
    rows = np.ascontiguousarray(np.vstack([np.ones(train.shape[1]), train]))
    found = np.zeros((len(lengths), len(rows) * len(model.targets)))
    history, work = np.empty((2 * MEMORY + 4, found.shape[1])), np.empty((2, *model.targets.shape))
    for at, (length, penalty) in enumerate(zip(lengths.tolist(), penalties.tolist(), strict=True)):
        # Each fit starts from that of the shorter list before it.
        found[at] = found[at - 1]
        start = found[at, : (length + 1) * len(model.targets)]
        _minimise(model, weights, rows, penalty, start, history, work)
    return found.reshape(len(lengths), len(rows), -1)


@kernel
def _minimise(
    model: Likelihood,
    weights: Floats,
    rows: Floats,
    penalty: float,
    at: Floats,
    history: Floats,
    work: Floats,
) -> None:
    """L-BFGS with backtracking, in place."""
    size, total = len(at), 0.0
    for i in range(len(weights)):
        total += weights[i]
    gradient, next_gradient = history[0, :size], history[1, :size]
    step, trial = history[2, :size], history[3, :size]
    moves, changes = history[4 : 4 + MEMORY], history[4 + MEMORY :]
    shares, curvatures = np.empty(MEMORY), np.empty(MEMORY)
    loss = _objective(model, weights, rows, penalty, at, gradient, work)
    scale = 1 / (penalty + total / 2)
    for number in range(MOST_STEPS):
        if _dot(gradient, gradient) < TOLERANCE * TOLERANCE * total * total:
            break
        for j in range(size):
            step[j] = -gradient[j]
        oldest = number - MEMORY if number > MEMORY else 0
        for past in range(number - 1, oldest - 1, -1):
            shares[past % MEMORY] = curvatures[past % MEMORY] * _dot(step, moves[past % MEMORY])
            _add(step, -shares[past % MEMORY], changes[past % MEMORY])
        for j in range(size):
            step[j] *= scale
        for past in range(oldest, number):
            back = curvatures[past % MEMORY] * _dot(step, changes[past % MEMORY])
            _add(step, shares[past % MEMORY] - back, moves[past % MEMORY])

        length, slope, lower = 1.0, _dot(gradient, step), loss
        for _ in range(40):
            for j in range(size):
                trial[j] = at[j] + length * step[j]
            lower = _objective(model, weights, rows, penalty, trial, next_gradient, work)
            if lower <= loss + 1e-4 * length * slope:
                break
            length /= 2
        move, change = moves[number % MEMORY, :size], changes[number % MEMORY, :size]
        for j in range(size):
            move[j], change[j] = trial[j] - at[j], next_gradient[j] - gradient[j]
            at[j], gradient[j] = trial[j], next_gradient[j]
        bend = _dot(move, change)
        if not bend > 0:
            break
        loss, scale, curvatures[number % MEMORY] = lower, bend / _dot(change, change), 1 / bend


@kernel
def _objective(
    model: Likelihood,
    weights: Floats,
    rows: Floats,
    penalty: float,
    at: Floats,
    gradient: Floats,
    work: Floats,
) -> float:
    linear, residuals = work[0], work[1]
    n_columns = len(linear)
    for c in range(n_columns):
        for i in range(len(weights)):
            linear[c, i] = 0.0
    for cell in range(len(at)):
        _add(linear[cell % n_columns], at[cell], rows[cell // n_columns])
    loss = loss_and_residuals(model, weights, linear, residuals)
    for cell in range(len(at)):
        shrinking = penalty * at[cell] if cell >= n_columns else 0.0
        gradient[cell] = shrinking - _dot(residuals[cell % n_columns], rows[cell // n_columns])
        loss += shrinking * at[cell] / 2
    return loss


@inner_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for j in range(len(first)):
        total += first[j] * second[j]
    return total


@inner_kernel
def _add(total: Floats, factor: float, other: Floats) -> None:
    for j in range(len(total)):
        total[j] += factor * other[j]
