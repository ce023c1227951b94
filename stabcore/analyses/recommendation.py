"""Which selector and list length to use."""

from dataclasses import dataclass

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.measures import Measure
from stabcore.planning.plan import Plan
from stabcore.reference.shrinkage import posterior_moments

# Measures corrected for chance come first, since the others rise with k by themselves.
PREFERRED = ("nogueira", "kuncheva", "kappa", "unadjusted", "phi", "dice")
# A rival of the same length whose stability is this close is a near tie.
NEAR_TIE = 0.05
# A list holds this share of the squared effects, of those that reach this share of the largest.
ENOUGH, WORTH_LISTING = 0.9, 0.2


def length_for(sizes: Floats, lengths: list[int]) -> int:
    """The shortest of the rising `lengths` with room for the features' effects, or the longest.

    `sizes` are absolute z-scores. They are shrunk first, so a few strong markers get no passengers.
    This varies far less between studies than the length at which held-out performance peaks.
    """
    if not len(sizes):
        return lengths[0]
    effects, _ = posterior_moments(sizes)
    held = np.cumsum(np.sort(effects[effects >= WORTH_LISTING * effects.max()])[::-1] ** 2)
    needed = 1 + np.searchsorted(held, ENOUGH * held[-1])
    return next((k for k in lengths if k >= needed), lengths[-1])


@dataclass(frozen=True, eq=False)
class ListComparison:
    """Each selector at each list length, from the shortest up: arrays of selectors × lengths."""

    stability_metric: str
    stability: Floats
    sign: int
    """1 where a higher stability figure is better, and −1 for a distance."""
    performance_metric: str | None
    performance: Floats
    """All NaN where there is no figure."""
    error: float
    """The standard error of the best eligible performance."""
    eligible: Flags
    """The lists that the recommendation chooses from."""
    by_length: bool = True
    """False where stability is that of whole rankings, and the same at every length."""

    @property
    def has_performance(self) -> bool:
        return not np.isnan(self.performance[self.eligible]).all()

    def winner(self) -> tuple[int, int]:
        (place,) = self.winners(self.performance[self.eligible][None])
        selector, length = np.argwhere(self.eligible)[place]
        return int(selector), int(length)

    def winners(self, performances: Floats) -> Ints:
        """For each row of draws × eligible lists: the most stable within an error of the best."""
        steadiness = np.nan_to_num(self.sign * self.stability[self.eligible], nan=-9).round(12)
        known = np.nan_to_num(performances, nan=-1e9)
        good = known >= known.max(axis=1, keepdims=True) - self.error - 1e-12
        # Performance settles a tie in stability.
        merits = np.where(good, steadiness + 1e-9 * np.maximum(known, -9).round(5), -np.inf)
        return np.asarray(merits.argmax(axis=1))

    def near_ties(self) -> list[tuple[int, int]]:
        """Other selectors that do about as well as the winner, with a list of its length."""
        winner, length = self.winner()
        close = np.abs(self.stability[:, length] - self.stability[winner, length]) <= NEAR_TIE
        if self.has_performance:
            close &= self.performance[:, length] >= self.performance[winner, length] - self.error
        return [(int(each), length) for each in np.flatnonzero(close) if each != winner]

    def unbeaten(self) -> list[tuple[int, int]]:
        """The lists that no other beats on both counts, the most stable first."""
        shown = (
            self.stability if self.by_length else np.where(self.eligible, self.stability, np.nan)
        )
        places = [(int(a), int(b)) for a, b in np.argwhere(~np.isnan(shown))]
        points = np.array([(self.sign * self.stability[at], self.performance[at]) for at in places])
        points = np.nan_to_num(points.reshape(-1, 2), nan=-9).round(12)
        at_least, better = points[:, None] >= points, points[:, None] > points
        beaten = (at_least.all(axis=2) & better.any(axis=2)).any(axis=0)
        return [places[at] for at in np.argsort(-points[:, 0], kind="stable") if not beaten[at]]


def stability_criterion(plan: Plan) -> Measure:
    """The job's measure that lists are compared by."""
    measures = {each.name: each for each in sorted(plan.measures, key=lambda m: m.on != "sets")}
    return measures[next((name for name in PREFERRED if name in measures), next(iter(measures)))]
