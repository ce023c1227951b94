"""Cox's partial likelihood for one feature at a time, and the concordance of risks with times.

With the samples in order of falling time, each risk set is a prefix, so its sums are running sums.
"""

import numpy as np

from stabcore.kernels.arrays import Flags, Floats
from stabcore.kernels.compiling import kernel
from stabcore.kernels.likelihood import Likelihood, loss_and_residuals

# Where a feature orders the events perfectly, its coefficient has no finite estimate.
LARGEST_COEFFICIENT = 10.0
MOST_HALVINGS = 60


class NullModel:
    """The Cox model of the terms alone, samples × terms, which each feature is added to."""

    def __init__(self, model: Likelihood, terms: Floats) -> None:
        self._model, self._terms = model, terms
        self._at_events = model.ends[model.targets[0, model.order] > 0]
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

    def test(self, values: Floats) -> tuple[Floats, Floats]:
        """For each column: the score statistic z, and the coefficient with the terms held fixed."""
        means = self._risk_means(values)
        own = self._expected @ values**2 - (means**2).sum(axis=0)
        cross = (self._terms.T * self._expected) @ values - self._risk_means(self._terms).T @ means
        information = own - (cross * (self._inverse @ cross)).sum(axis=0)
        z = self.residuals @ values / np.sqrt(np.where(information > 1e-9, information, np.inf))
        # What the terms explain of a feature within the risk sets is theirs, not the feature's.
        beyond = values - self._terms @ (self._inverse @ cross)
        return z, _coefficients(self._model, self._linear, np.ascontiguousarray(beyond.T))

    def _move_to(self, linear: Floats) -> float:
        residuals = np.empty((1, len(linear)))
        loss = loss_and_residuals(self._model, np.ones(len(linear)), linear[None], residuals)
        self._linear, self.residuals = linear - linear.max(), residuals[0]
        self._expected = self._model.targets[0] - self.residuals
        return loss

    def _risk_means(self, values: Floats) -> Floats:
        """Events × columns: the mean over each event's risk set, weighted by the hazards."""
        order = self._model.order
        hazards = np.exp(self._linear[order, None]) + 1e-300
        sums = np.cumsum(hazards * values[order], axis=0)
        means: Floats = (sums / np.cumsum(hazards, axis=0))[self._at_events]
        return means

    def _inverse_information(self) -> Floats:
        means = self._risk_means(self._terms)
        information = (self._terms.T * self._expected) @ self._terms - means.T @ means
        return np.asarray(np.linalg.pinv(information, rcond=1e-10, hermitian=True))


@kernel
def squared_scores(model: Likelihood, counts: Floats, values: Floats) -> Floats:
    """Bags × features, from samples × features: U² / I at a coefficient of 0."""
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
def _coefficients(model: Likelihood, offsets: Floats, columns: Floats) -> Floats:
    """Newton's method for each row of features × samples, kept inside a shrinking bracket."""
    order, ends, events = model.order, model.ends, model.targets[0]
    found = np.zeros(len(columns))
    for j, x in enumerate(columns):
        beta, low, high = 0.0, -LARGEST_COEFFICIENT, LARGEST_COEFFICIENT
        for _ in range(40):
            total, first, second, deaths, score, information = 1e-300, 0.0, 0.0, 0.0, 0.0, 0.0
            for place, i in enumerate(order):
                hazard = np.exp(min(offsets[i] + beta * x[i], 600.0))
                total, first = total + hazard, first + hazard * x[i]
                second, deaths = second + hazard * x[i] * x[i], deaths + events[i]
                score += events[i] * x[i]
                if deaths and ends[place] == place:
                    score -= deaths * first / total
                    information += deaths * (second / total - (first / total) ** 2)
                    deaths = 0.0
            if information < 1e-9:
                break
            low, high = (beta, high) if score > 0 else (low, beta)
            step = score / information
            beta = beta + step if low <= beta + step <= high else (low + high) / 2
            if abs(step) < 1e-5:
                break
        found[j] = beta
    return found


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
