"""Which selector and list length to use."""

from dataclasses import dataclass

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.measures import Measure
from stabcore.planning.plan import Plan

# Measures corrected for chance come first, since the others rise with k by themselves.
PREFERRED = ("nogueira", "kuncheva", "kappa", "unadjusted", "phi", "dice")
# A rival of the same length whose stability is this close is a near tie.
NEAR_TIE = 0.05


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each selector at each list length, from the shortest up: arrays of selectors × lengths."""

    stability_metric: str
    stability: Floats
    sign: int
    """1 where a higher stability figure is better, and −1 for a distance."""
    performance_metric: str | None
    performance: Floats
    """All NaN where there is no figure."""
    error: float
    """The standard error of the best performance."""
    by_length: bool = True
    """False where stability is that of whole rankings, and there is one column."""

    @property
    def has_performance(self) -> bool:
        return bool((~np.isnan(self.performance) & ~np.isnan(self.stability)).any())

    def winner(self) -> tuple[int, int]:
        selector, length = np.unravel_index(
            self.winners(self.performance[None])[0], self.stability.shape
        )
        return int(selector), int(length)

    def winners(self, performances: Floats) -> Ints:
        """For each of draws × selectors × lengths, the flat position of the list to take.

        That is the shortest list within a standard error of the best, and of those the most
        stable. Without performance, it is the most stable list.
        """
        steadiness = np.nan_to_num(self.sign * self.stability, nan=-9).round(12)
        if not self.has_performance:
            return np.full(len(performances), steadiness.argmax())
        known = np.where(np.isnan(performances + self.stability), -np.inf, performances)
        good = known >= known.max(axis=(1, 2), keepdims=True) - self.error - 1e-12
        shortest = good.any(axis=1).argmax(axis=1)
        good &= np.arange(good.shape[2]) == shortest[:, None, None]
        # Performance settles a tie in stability.
        merits = np.where(good, steadiness + 1e-9 * np.maximum(known, -9).round(5), -np.inf)
        return np.asarray(merits.reshape(len(merits), -1).argmax(axis=1))

    def near_ties(self) -> list[tuple[int, int]]:
        """Other selectors that do about as well as the winner, with a list of its length."""
        winner, length = self.winner()
        close = np.abs(self.stability[:, length] - self.stability[winner, length]) <= NEAR_TIE
        if self.has_performance:
            close &= self.performance[:, length] >= self.performance[winner, length] - self.error
        return [(int(each), length) for each in np.flatnonzero(close) if each != winner]

    def unbeaten(self) -> list[tuple[int, int]]:
        """The lists that no other beats on both counts, the most stable first."""
        places = [(int(a), int(b)) for a, b in np.argwhere(~np.isnan(self.stability))]
        points = np.array([(self.sign * self.stability[at], self.performance[at]) for at in places])
        points = np.nan_to_num(points, nan=-9).round(12)
        at_least, better = points[:, None] >= points, points[:, None] > points
        beaten = (at_least.all(axis=2) & better.any(axis=2)).any(axis=0)
        return [places[at] for at in np.argsort(-points[:, 0], kind="stable") if not beaten[at]]


def stability_criterion(plan: Plan) -> Measure:
    """The job's measure that lists are compared by."""
    measures = {each.name: each for each in sorted(plan.measures, key=lambda m: m.on != "sets")}
    return measures[next((name for name in PREFERRED if name in measures), next(iter(measures)))]
