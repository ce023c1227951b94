"""Whether a column acts on the features among samples of one outcome, and how close it is to it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.randomness import stream
from stabcore.outcomes.adjustment import Adjustment
from stabcore.rivals.subset import Subset

BATCH, MOST_DRAWS, SMALLEST_P = 50, 1000, 0.001
# Drawing stops once this many have beaten the column, or it is this many SDs beyond them all.
ENOUGH_BEATEN, BEYOND_DOUBT = 10, 12
# With fewer degrees of freedom there are too few shuffles, and random directions stand in for them.
FEWEST_TO_SHUFFLE = 16
TOP = 10


class Action(NamedTuple):
    p_value: float | None = None
    """None where it was not tested, as when the model leaves nothing of the column."""
    strength: float = 0
    """The features' mean F."""

    def at(self, level: float) -> bool:
        return self.p_value is not None and self.p_value <= level


@dataclass(frozen=True, eq=False)
class Baseline:
    """What is taken into account so far."""

    subset: Subset
    terms: Floats
    subjects: Ints
    """Each sample is its own where there are none."""

    def with_terms(self, columns: Floats) -> Self:
        return replace(self, terms=np.column_stack([self.terms, columns]))

    @cached_property
    def outcome(self) -> Floats:
        """Samples × contrasts, orthonormal."""
        return self.subset.samples.outcome.contrast(Adjustment.of(self.terms[:, :0])).directions

    def outcome_left(self, columns: Floats) -> float:
        """By these columns alone."""
        left = Adjustment.of(columns).residuals(self.outcome)
        return float((left**2).sum() / max(1, self.outcome.shape[1]))

    def outcome_left_within(self, groups: Ints) -> float:
        """The same for a column of levels, however many."""
        left = Adjustment.of(self.terms[:, :0], groups).residuals(self.outcome)
        return float((left**2).sum() / max(1, self.outcome.shape[1]))

    def goes_with_outcome(self, columns: Floats, level: float) -> bool:
        adjustment, rank = Adjustment.of(columns), self.outcome.shape[1]
        own, left = adjustment.basis.shape[1], self.outcome_left(columns)
        if not own or not adjustment.freedom or left < 1e-9:
            return bool(own)
        statistic = max(1 - left, 0) / own / (left / adjustment.freedom)
        return bool(fdtrc(own * rank, adjustment.freedom * rank, statistic) <= level)

    def action_of(self, columns: Floats, least: float = 0) -> Action:
        """Between subjects, or within them if that is where the columns vary. An action of less
        than the `least` strength is not tested."""
        known = np.column_stack([self.terms, self.outcome])
        values, cells = self.subset.values, self.subset.samples.outcome.strata
        sizes = np.bincount(self.subjects)
        if sizes.max() == 1:
            return _action(values, Adjustment.of(known), columns, cells, least)
        within = Adjustment.of(known, self.subjects)
        if (within.residuals(columns) ** 2).sum() > 0.1 * len(columns) * columns.var(axis=0).sum():
            return _action(values, within, columns, self.subjects, least)
        means = sparse.csr_array((1 / sizes[self.subjects], (self.subjects, range(len(values)))))
        cells = (means @ cells).round().astype(np.int64)
        return _action(means @ values, Adjustment.of(means @ known), means @ columns, cells, least)

    def explained_by(self, numbers: Floats) -> float:
        """How much of the differences that a number's slopes within the outcomes predict between
        them is there: about 1 for a cause of the differences, and less for a consequence."""
        within = Adjustment.of(np.column_stack([self.terms, self.outcome]))
        between = Adjustment.of(self.terms).directions(self.outcome)
        own, left = within.residuals(numbers), within.residuals(self.subset.values)
        size = float((own**2).sum())
        slopes, moved = own.T @ left / size, between.T @ numbers
        noise = (left**2).sum() / max(within.freedom, 1) / size
        predicted = (moved**2).sum() * max((slopes**2).sum() - noise, noise / 10)
        return float((between.T @ self.subset.values * (moved @ slopes)).sum() / predicted)


def _action(
    values: Floats, adjustment: Adjustment, columns: Floats, cells: Ints, least: float
) -> Action:
    """The verdict's three statistics, with the columns shuffled inside the cells."""
    directions, residuals = adjustment.directions(columns), adjustment.residuals(values)
    lengths, rank = np.linalg.norm(residuals, axis=0), directions.shape[1]
    varies = lengths > 1e-7
    if not 0 < rank < adjustment.freedom or not varies.any():
        return Action()
    features = (residuals[:, varies] / lengths[varies]).astype(np.float32)
    rng, found = stream(0, "rivals"), _statistics(directions[:, None], features)
    share = found[0, 0] / features.shape[1]
    strength = share / rank / (max(1 - share, 1e-9) / (adjustment.freedom - rank))
    if strength < least:
        return Action(None, strength)
    while True:
        drawn = _draws(directions, adjustment, cells, rng)
        found = np.vstack([found, _statistics(drawn, features)])
        merits = ((found - found.mean(axis=0)) / (found.std(axis=0) + 1e-12)).max(axis=1)
        as_good = int((merits >= merits[0] - 1e-4).sum())
        beyond = (found[0] - found[1:].mean(axis=0)) / (found[1:].std(axis=0) + 1e-6)
        if as_good == 1 and beyond.max() > BEYOND_DOUBT:
            return Action(SMALLEST_P, strength)
        if as_good > ENOUGH_BEATEN or len(found) > MOST_DRAWS:
            return Action(max(as_good / len(found), SMALLEST_P), strength)


def _draws(
    directions: Floats, adjustment: Adjustment, cells: Ints, rng: np.random.Generator
) -> Floats:
    """Samples × draws × rank: directions like these, which bear on no feature."""
    n_samples, rank = directions.shape
    if adjustment.freedom < FEWEST_TO_SHUFFLE:
        drawn = adjustment.residuals(rng.standard_normal((n_samples, BATCH * rank)))
        stacked = drawn.reshape(n_samples, BATCH, rank).transpose(1, 0, 2)
        return np.asarray(np.linalg.qr(stacked)[0].transpose(1, 0, 2))
    orders = np.empty((n_samples, BATCH), dtype=np.int64)
    orders[np.argsort(cells, kind="stable")] = np.argsort(
        cells[:, None] + rng.random(orders.shape), axis=0
    )
    drawn = adjustment.residuals(directions[orders].reshape(n_samples, -1))
    drawn = drawn.reshape(n_samples, BATCH, rank)
    return np.asarray(drawn / np.sqrt((drawn**2).sum(axis=(0, 2)) / rank + 1e-12)[:, None])


def _statistics(directions: Floats, features: np.ndarray) -> Floats:
    """For each draw, of the features' r²: the sum, the sum of the top ones, and the largest."""
    n_samples, n_draws, rank = directions.shape
    products = directions.reshape(n_samples, -1).T.astype(np.float32) @ features
    shares = np.sort((products**2).reshape(n_draws, rank, -1).sum(axis=1), axis=1)
    sums = shares.sum(axis=1), shares[:, -TOP:].sum(axis=1), shares[:, -1]
    return np.column_stack(sums).astype(np.float64)
