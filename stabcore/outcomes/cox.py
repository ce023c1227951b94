"""Cox's partial likelihood for one feature at a time, and the concordance of risks with times.

With the samples in order of falling time, each risk set is a prefix, so its sums are running sums.
"""

from typing import NamedTuple

import numpy as np

from stabcore.kernels.arrays import Flags, Floats
from stabcore.kernels.compiling import kernel
from stabcore.kernels.likelihood import Likelihood

# Where a feature orders the events perfectly, its coefficient has no finite estimate.
LARGEST_COEFFICIENT = 10.0
MOST_HALVINGS = 60


class CoxFits(NamedTuple):
    """An entry for each feature."""

    z: Floats
    """The score statistic."""
    coefficients: Floats
    errors: Floats
    """NaN where the coefficient has no finite estimate."""


class NullModel:
    """The Cox model of the terms alone, samples × terms, which each feature is added to.

    Ties are Efron's, as in R's `coxph`.
    """

    def __init__(self, model: Likelihood, terms: Floats) -> None:
        self._model, self._terms = model, terms
        linear = np.zeros(len(terms))
        loss = self._move_to(linear)
        for _ in range(50 if terms.size else 0):
            gradient = terms.T @ self.residuals
            step = terms @ (self._inverse_information() @ gradient)
            if abs(step @ self.residuals) < 1e-20:
                break
            for _ in range(MOST_HALVINGS):
                if (lower := self._move_to(linear + step)) <= loss + 1e-9:
                    break
                step /= 2
            else:
                self._move_to(linear)
                break
            linear, loss = linear + step, lower
        self._inverse = self._inverse_information()

    def test(self, values: Floats) -> CoxFits:
        """Fit each column of samples × features together with the terms.

        This is Newton's method with the terms' own information held at the null model's. That
        changes the steps, but not where they end.
        """
        terms, (n, width) = self._terms, values.shape
        z, coefficients, errors = np.zeros(width), np.zeros(width), np.full(width, np.nan)
        active, beyond, best = np.arange(width), values.T.copy(), np.full(width, np.inf)
        linear, moves, steps = np.tile(self._linear, (width, 1)), np.zeros((width, n)), 0 * z
        for turn in range(100):
            losses, residuals, products = _derivatives(self._model, linear, beyond)
            information = np.vecdot(beyond, products)
            if terms.size:
                # What the terms explain of a feature within the risk sets is theirs.
                shares = (cross := products @ terms) @ self._inverse
                information -= np.vecdot(shares, cross)
                beyond -= shares @ terms.T
            scores, is_defined = np.vecdot(beyond, residuals), information > 1e-9
            information = np.where(is_defined, information, np.inf)
            z = z if turn else scores / np.sqrt(information)
            went_too_far, best = losses > best + 1e-9, np.minimum(best, losses)
            last, last_steps, own = moves[went_too_far], steps[went_too_far], coefficients[active]
            wanted = own + scores / information
            steps = wanted.clip(-LARGEST_COEFFICIENT, LARGEST_COEFFICIENT) - own
            moves = steps[:, None] * beyond
            if terms.size:
                moves += residuals @ terms @ self._inverse @ terms.T
            goes_on = went_too_far | (is_defined & (np.vecdot(moves, residuals) > 1e-11))
            # Such a feature takes back half of its last move.
            moves[went_too_far], steps[went_too_far] = -last / 2, -last_steps / 2
            linear += moves
            coefficients[active] += steps
            moves[went_too_far], steps[went_too_far] = last / 2, last_steps / 2
            is_finite = is_defined & (np.abs(wanted) < LARGEST_COEFFICIENT)
            errors[active] = np.where(is_finite, information**-0.5, np.nan)
            if not goes_on.any():
                break
            if not goes_on.all():
                kept = (each[goes_on] for each in (active, beyond, best, linear, moves, steps))
                active, beyond, best, linear, moves, steps = kept
        return CoxFits(z, coefficients, errors)

    def _move_to(self, linear: Floats) -> float:
        (loss,), residuals, _ = _derivatives(self._model, linear[None], linear[None])
        self._linear = linear
        self.residuals: Floats = residuals[0]
        return float(loss)

    def _inverse_information(self) -> Floats:
        terms = np.ascontiguousarray(self._terms.T)
        products = _derivatives(self._model, np.tile(self._linear, (len(terms), 1)), terms)[2]
        return np.asarray(np.linalg.pinv(products @ self._terms, rcond=1e-10, hermitian=True))


@kernel
def _derivatives(
    model: Likelihood, linear: Floats, vectors: Floats
) -> tuple[Floats, Floats, Floats]:
    """For each row of linear predictors: the loss, the martingale residuals, and the information
    matrix times that row of `vectors`.

    At the j-th of d tied events, each of those samples is still at risk by 1 − j / d.
    """
    order, ends, events = model.order, model.ends, model.targets[0]
    n = len(order)
    losses, residuals, products = (
        np.zeros(len(linear)),
        np.empty_like(linear),
        np.empty_like(linear),
    )
    hazards, sums = np.empty(n), np.empty((n, 4))
    for row in range(len(linear)):
        x, top = vectors[row], -np.inf
        for i in range(n):
            top = linear[row, i] if linear[row, i] > top else top
        total, first, deaths, tied_total, tied_first = 1e-300, 0.0, 0, 0.0, 0.0
        for place in range(n):
            i = order[place]
            hazard = hazards[place] = np.exp(linear[row, i] - top)
            total, first = total + hazard, first + hazard * x[i]
            if events[i]:
                deaths, tied_total = deaths + 1, tied_total + hazard
                tied_first += hazard * x[i]
                losses[row] -= linear[row, i] - top
            rate = moment = gone_rate = gone_moment = 0.0
            if ends[place] == place:
                for j in range(deaths):
                    gone = j / deaths
                    inverse = 1 / (total - gone * tied_total)
                    mean = (first - gone * tied_first) * inverse
                    rate, moment = rate + inverse, moment + mean * inverse
                    gone_rate += gone * inverse
                    gone_moment += gone * mean * inverse
                    losses[row] -= np.log(inverse)
                deaths, tied_total, tied_first = 0, 0.0, 0.0
            sums[place, 0], sums[place, 1] = rate, moment
            sums[place, 2], sums[place, 3] = gone_rate, gone_moment
        rate = moment = 0.0
        for place in range(n - 1, -1, -1):
            i, end = order[place], ends[place]
            rate, moment = rate + sums[place, 0], moment + sums[place, 1]
            expected = hazards[place] * (rate - events[i] * sums[end, 2])
            residuals[row, i] = events[i] - expected
            products[row, i] = expected * x[i] - hazards[place] * (
                moment - events[i] * sums[end, 3]
            )
    return losses, residuals, products


@kernel
def squared_scores(model: Likelihood, counts: Floats, values: Floats) -> Floats:
    """Bags × features, from samples × features: U² / I at 0, with Breslow's ties."""
    order, ends, events = model.order, model.ends, model.targets[0]
    width = values.shape[1]
    statistics = np.empty((len(counts), width))
    for bag in range(len(counts)):
        work = np.zeros((4, width))
        sums, squares, score, information = work[0], work[1], work[2], work[3]
        size = deaths = 0.0
        for place, i in enumerate(order):
            count, row = counts[bag, i], values[i]
            if count:
                died = count * events[i]
                size, deaths = size + count, deaths + died
                for j in range(width):
                    sums[j] += count * row[j]
                    squares[j] += count * row[j] * row[j]
                    score[j] += died * row[j]
            if deaths and ends[place] == place:
                for j in range(width):
                    mean = sums[j] * (1 / size)
                    score[j] -= deaths * mean
                    information[j] += deaths * (squares[j] * (1 / size) - mean * mean)
                deaths = 0.0
        for j in range(width):
            is_defined = information[j] > 1e-13 * squares[j]
            statistics[bag, j] = score[j] ** 2 / information[j] if is_defined else 0.0
    return statistics


@kernel
def concordance(times: Floats, events: Flags, risks: Floats) -> Floats:
    """For each row of risks: the share of comparable pairs in which the earlier event has the
    higher risk. Equal risks count half. A time censored at an event's time outlives that event."""
    halves, pairs = np.zeros(len(risks)), 0.0
    outlives = np.empty(len(times))
    for i in np.flatnonzero(events):
        for j in range(len(times)):
            outlives[j] = (times[j] > times[i]) | ((times[j] == times[i]) & (not events[j]))
        pairs += outlives.sum()
        for row, risk in enumerate(risks):
            total = 0.0
            for j in range(len(times)):
                total += outlives[j] * (1.0 * (risk[i] > risk[j]) + 1.0 * (risk[i] >= risk[j]))
            halves[row] += total
    return halves / (2 * pairs)
