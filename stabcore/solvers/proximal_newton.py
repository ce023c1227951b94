"""The elastic net on a few standardised features, for a falling series of penalties.

While no coefficient changes its sign, the objective is smooth. So each round takes the coefficients
that are not zero, or are pulled harder than the lasso holds them, and makes a Newton step on those.
One that reaches zero on the way stays there. A factored Hessian serves for as long as it gives
quick progress.
"""

import numpy as np

from stabcore.kernels import lanes
from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import inner_kernel, kernel
from stabcore.kernels.factors import SLACK, backward, factorise, forward, remove
from stabcore.kernels.lanes import DOUBLES, load, load_first
from stabcore.kernels.likelihood import (
    BINOMIAL,
    COX,
    MULTINOMIAL,
    Likelihood,
    loss_and_residuals,
)

# The largest breach of the optimality conditions that is left. The weights sum to 1.
TOLERANCE = 1e-7
MOST_ROUNDS = 1000
# Makes the Hessian invertible where features are collinear, or an intercept changes nothing.
JITTER = 1e-9


def walk(
    model: Likelihood,
    weights: Floats,
    rows: Floats,
    lassos: Floats,
    ridges: Floats,
    start: Floats,
    enough: int,
) -> tuple[Floats, Floats]:
    """Minimise loss + lasso · Σ|b| + ridge · Σb² / 2 for each pair of penalties in turn.

    `rows` is (ones, then features) × samples, and `start` is rows × columns. It stops early once
    `enough` features are in the model. Returns the coefficients, steps × rows × columns, and the
    residuals, steps × columns × samples.
    """
    steps = np.empty((len(lassos), *start.shape))
    residuals = np.empty((len(lassos), start.shape[1], len(weights)))
    steps[0] = start
    by_cell = steps.reshape(len(steps), -1)
    taken = _walk(model, weights, rows, lassos, ridges, enough, by_cell, residuals)
    return steps[:taken], residuals[:taken]


@kernel
def _walk(
    model: Likelihood,
    weights: Floats,
    rows: Floats,
    lassos: Floats,
    ridges: Floats,
    enough: int,
    steps: Floats,
    found: Floats,
) -> int:
    """A coefficient's cell is its row · columns + its column."""
    n_cells, n_columns, n = steps.shape[1], found.shape[1], len(weights)
    linear, residuals = np.empty((n_columns + 2 * DOUBLES, n))[:n_columns], np.empty((n_columns, n))
    bends, bent, at_risk = np.empty((n_columns, n)), np.empty((n_columns, n)), np.empty((2, n))
    state, cells = np.empty((10, n_cells + SLACK)), np.empty(n_cells, np.int64)
    at, pulls, signs, factored = state[0, :n_cells], state[1], state[2], state[3]
    downhill, moved, before, spare = state[4], state[5], state[6], state[7]
    pivots, direction, factor, size = state[8], state[9], np.empty((0, 0)), 0
    for cell in range(n_cells + SLACK):
        factored[cell] = spare[cell] = direction[cell] = 0.0
    for cell in range(n_cells):
        at[cell] = steps[0, cell]

    for step in range(len(lassos)):
        lasso, ridge, last_breach = lassos[step], ridges[step], 0.0
        # Go on as the last step did, but not past zero.
        for cell in range(n_cells if step > 1 else 0):
            ahead = 2 * at[cell] - steps[step - 2, cell]
            at[cell] = ahead if ahead * at[cell] > 0 else 0.0
        objective, length = np.inf, 1.0
        for _ in range(MOST_ROUNDS):
            _predict(rows, at, linear)
            reached = loss_and_residuals(model, weights, linear, residuals)
            reached += _penalty(at, n_columns, lasso, ridge)
            if not reached <= objective + 1e-13 and length > 1e-9:
                length /= 2
                for a in range(size):
                    at[cells[a]] = before[a] + length * (moved[a] - before[a])
                continue
            objective, length = reached, 1.0
            breach, is_stale = 0.0, False
            for row in range(len(rows)):
                for c in range(n_columns):
                    cell, slope, sign = row * n_columns + c, _dot(rows, row, residuals, c), 0.0
                    if row:
                        if at[cell] == 0 and abs(slope) <= lasso + TOLERANCE:
                            # Only a coefficient that is pulled may leave zero.
                            is_stale |= factored[cell] != 0
                            pulls[cell] = 0.0
                            continue
                        sign = 1.0 if (at[cell] if at[cell] != 0 else slope) > 0 else -1.0
                        slope -= lasso * sign + ridge * at[cell]
                    pulls[cell], signs[cell] = slope, sign
                    breach = abs(slope) if abs(slope) > breach else breach
                    is_stale |= factored[cell] == 0
            if breach <= TOLERANCE:
                break
            if is_stale or breach > 0.2 * last_breach:
                size = 0
                for cell in range(n_cells):
                    factored[cell] = (cell < n_columns) | (at[cell] != 0) | (pulls[cell] != 0)
                    cells[size] = cell
                    size += factored[cell] != 0
                factor = np.empty((size, (size + SLACK) & -DOUBLES))
                _curvatures(model, weights, linear, residuals, bends, at_risk)
                _hessian(model, weights, rows, cells, bends, at_risk, bent, factor)
                for a in range(n_columns, size):
                    factor[a, a] += ridge
                factorise(factor, pivots, size, JITTER)
            last_breach = breach
            for a in range(size):
                downhill[a], moved[a], before[a] = pulls[cells[a]], at[cells[a]], at[cells[a]]
            _descend(factor, pivots, cells, signs, downhill, moved, factored, spare, direction)
            for a in range(size):
                at[cells[a]] = moved[a]

        n_inside = 0
        for row in range(len(rows)):
            is_inside = False
            for cell in range(row * n_columns, (row + 1) * n_columns):
                steps[step, cell] = at[cell]
                is_inside |= row > 0 and at[cell] != 0
            n_inside += is_inside
        for c in range(n_columns):
            for i in range(n):
                found[step, c, i] = residuals[c, i]
        if n_inside >= enough:
            return step + 1
    return len(lassos)


@inner_kernel
def _predict(rows: Floats, at: Floats, linear: Floats) -> None:
    """`linear` has room for whole vectors past its last column."""
    n_columns, n = linear.shape
    for c in range(n_columns):
        for i in range(0, n, 2 * DOUBLES):
            one = two = lanes.zeros(rows)
            for row in range(len(rows)):
                coefficient = at[row * n_columns + c]
                if coefficient != 0:
                    one += coefficient * load_first(rows, row * n + i, n - i)
                    two += coefficient * load_first(rows, row * n + i + DOUBLES, n - i - DOUBLES)
            lanes.store(linear, c * n + i, one)
            lanes.store(linear, c * n + i + DOUBLES, two)


@inner_kernel
def _dot(first: Floats, row: int, second: Floats, other: int) -> float:
    n = first.shape[1]
    whole = (n - 1) & -DOUBLES
    sums = load_first(first, row * n + whole, n - whole)
    sums *= load_first(second, other * n + whole, n - whole)
    for i in range(0, whole, DOUBLES):
        sums += load(first, row * n + i) * load(second, other * n + i)
    return float(lanes.total(sums))


@inner_kernel
def _penalty(at: Floats, first: int, lasso: float, ridge: float) -> float:
    total = 0.0
    for cell in range(len(at)):
        total += (cell >= first) * (lasso * abs(at[cell]) + ridge * at[cell] * at[cell] / 2)
    return total


@inner_kernel
def _curvatures(
    model: Likelihood,
    weights: Floats,
    linear: Floats,
    residuals: Floats,
    bends: Floats,
    at_risk: Floats,
) -> None:
    """The diagonal part of the loss's Hessian in the linear predictors.

    For Cox, `at_risk` gets each place's hazard, and its deaths over the square of the risk set's.
    """
    for c in range(len(bends)):
        for i in range(len(weights)):
            expected = weights[i] * model.targets[c, i] - residuals[c, i]
            if model.family == BINOMIAL:
                bends[c, i] = expected * (1 - expected / weights[i])
            else:
                is_share = model.family == MULTINOMIAL or model.family == COX
                bends[c, i] = expected if is_share else weights[i]
    top, total, deaths = -np.inf, 1e-150, 0.0
    for place in range(len(model.order)):
        top = linear[0, place] if linear[0, place] > top else top
    for place in range(len(model.order)):
        i = model.order[place]
        at_risk[0, place], at_risk[1, place] = weights[i] * np.exp(linear[0, i] - top), 0.0
        total, deaths = total + at_risk[0, place], deaths + weights[i] * model.targets[0, i]
        if model.ends[place] == place:
            at_risk[1, place], deaths = deaths / (total * total), 0.0


@inner_kernel
def _hessian(
    model: Likelihood,
    weights: Floats,
    rows: Floats,
    cells: Ints,
    bends: Floats,
    at_risk: Floats,
    bent: Floats,
    upper: Floats,
) -> None:
    """`bent` is one feature times the Hessian in the linear predictors."""
    n_columns, n = bends.shape
    for a in range(len(upper)):
        x, own = rows[cells[a] // n_columns], cells[a] % n_columns
        for c in range(n_columns):
            if model.family == MULTINOMIAL:
                for i in range(n):
                    bent[c, i] = x[i] * bends[own, i] * ((c == own) - bends[c, i] / weights[i])
            elif model.family == COX:
                total = 0.0
                for place in range(n):
                    i = model.order[place]
                    total += at_risk[0, place] * x[i]
                    bent[c, i] = total * at_risk[1, place]
                total = 0.0
                for place in range(n - 1, -1, -1):
                    i = model.order[place]
                    total += bent[c, i]
                    bent[c, i] = bends[c, i] * x[i] - at_risk[0, place] * total
            else:
                for i in range(n):
                    bent[c, i] = bends[c, i] * x[i]
        for b in range(a, len(upper)):
            row = cells[b] // n_columns if n_columns > 1 else cells[b]
            upper[a, b] = _dot(rows, row, bent, cells[b] - row * n_columns)


@inner_kernel
def _descend(
    factor: Floats,
    pivots: Floats,
    cells: Ints,
    signs: Floats,
    downhill: Floats,
    moved: Floats,
    factored: Floats,
    spare: Floats,
    step: Floats,
) -> None:
    """Minimise the quadratic model, taking each coefficient that reaches zero out of the factor."""
    size = len(factor)
    while True:
        for a in range(size):
            step[a] = downhill[a] * factored[cells[a]]
        forward(factor, size, step, spare)
        for a in range(size):
            spare[a] /= pivots[a]
        backward(factor, size, spare, step)
        length, blocked = 1.0, size  # With a literal, Numba would compile `remove` twice.
        for a in range(size):
            sign = signs[cells[a]]
            if sign * step[a] < 0 and sign * (moved[a] + length * step[a]) < 0:
                length, blocked = -moved[a] / step[a], a
        for a in range(size):
            moved[a] += length * step[a]
            downhill[a] *= 1 - length
        if blocked == size:
            return
        moved[blocked] = factored[cells[blocked]] = 0.0
        remove(factor, pivots, size, blocked, spare)
