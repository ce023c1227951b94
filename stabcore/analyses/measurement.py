"""From a figure's repeats and shuffles to its interval, p-value and standing."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from stabcore.base.results import ALL_FEATURES, LEVEL, Metric
from stabcore.kernels.arrays import Floats

# From this many shuffles on, even a close call is made.
DECISIVE_SHUFFLES = 100
STAR_LEVEL = 0.01
Standing = Literal["best", "tied", "worse"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    selector: str
    metric: str
    k: int | None
    sample_size: int
    value: float = np.nan
    repeats: Floats = field(default_factory=lambda: np.empty(0))
    """Independent given the data, and in the same order for every selector."""
    shuffles: Floats = field(default_factory=lambda: np.empty(0))
    """The figure under each shuffle, which reruns one repeat or one pair of draws."""
    alike: Floats = field(default_factory=lambda: np.empty(0))
    """The real figure on each such part of the resampling."""
    bounds: tuple[float, float] = (0, 1)
    higher_is_better: bool = True
    undefined: str
    """The reason to give if the value is NaN."""

    def state(self) -> dict[str, Any]:
        """As JSON, with NaN for what is undefined."""
        return {each.name: np.asarray(getattr(self, each.name)).tolist() for each in fields(self)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        arrays: dict[str, Any] = {
            name: np.array(state[name]) for name in ("repeats", "shuffles", "alike")
        }
        return cls(**state | arrays)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    def interval(self) -> tuple[float | None, float | None]:
        repeats = self.repeats[~np.isnan(self.repeats)]
        if len(repeats) < 2:
            return None, None
        margin = stdtrit(len(repeats) - 1, 0.975) * _standard_error(repeats)
        low, high = (
            max(self.value - margin, self.bounds[0]),
            min(self.value + margin, self.bounds[1]),
        )
        return min(float(low), self.value), max(float(high), self.value)

    @cached_property
    def chance(self) -> float | None:
        return float(self._shuffles.mean()) if len(self._shuffles) else None

    @cached_property
    def p_value(self) -> float | None:
        """The real outcome counts as one of the shuffles."""
        return (1 + self._n_as_good) / (1 + len(self._shuffles)) if len(self._shuffles) else None

    @cached_property
    def is_close(self) -> bool:
        """Whether more shuffles might put the p-value on the other side of the level."""
        if not len(self._shuffles) or not self._n_as_good:
            return False
        return bool(0.01 < bdtr(self._n_as_good, len(self._shuffles), LEVEL) < 0.99)

    def could_pass(self, n_shuffles: int) -> bool:
        """Whether its p-value could still be within the level, with so many shuffles in all."""
        return 1 + self._n_as_good <= LEVEL * (1 + n_shuffles)

    @property
    def above_chance(self) -> bool | None:
        """None where the shuffles are too few to tell."""
        if self.p_value is None or self.p_value <= LEVEL:
            return None if self.p_value is None else True
        is_open = len(self._shuffles) < DECISIVE_SHUFFLES and self.could_pass(DECISIVE_SHUFFLES)
        return None if not self._n_as_good or (self.is_close and is_open) else False

    @cached_property
    def _shuffles(self) -> Floats:
        return self.shuffles[~np.isnan(self.shuffles)]

    @cached_property
    def _n_as_good(self) -> int:
        """Like is held against like: a shuffle is one repeat, and so is the median repeat."""
        alike = np.sort(self.alike[~np.isnan(self.alike)])
        typical = (
            (alike[(len(alike) - 1) // 2] + alike[len(alike) // 2]) / 2
            if len(alike)
            else self.value
        )
        return int(np.count_nonzero(self.sign * (self._shuffles - typical) >= -1e-12))

    def standing_beside(self, best: "Measurement") -> Standing | None:
        """By a paired t-test over the repeats. None where there are too few for one."""
        if abs(self.value - best.value) < 1e-12:
            return "best"
        gaps = self.repeats - best.repeats
        gaps = gaps[~np.isnan(gaps)]
        if len(gaps) < 2:
            return None
        if abs(gaps.mean()) < 1e-12:
            return "tied"
        t = abs(gaps.mean()) / max(_standard_error(gaps), 1e-300)
        return "worse" if 2 * stdtr(len(gaps) - 1, -t) < STAR_LEVEL else "tied"


def tabulate(measurements: list[Measurement]) -> list[Metric]:
    standings = _standings(measurements)
    return [_row(measurement, standings.get(measurement)) for measurement in measurements]


def _row(measurement: Measurement, standing: Standing | None) -> Metric:
    names = ("selector", "metric", "k", "sample_size")
    about = {name: getattr(measurement, name) for name in names}
    if np.isnan(measurement.value):
        return Metric(**about, value=None, reason=measurement.undefined)
    low, high = measurement.interval()
    return Metric(
        **about,
        value=float(measurement.value),
        low=low,
        high=high,
        chance=measurement.chance,
        p_value=measurement.p_value,
        above_chance=measurement.above_chance,
        standing=standing,
    )


def _standings(measurements: list[Measurement]) -> dict[Measurement, Standing | None]:
    contests = defaultdict(list)
    for measurement in measurements:
        if measurement.selector != ALL_FEATURES and not np.isnan(measurement.value):
            contests[measurement.metric, measurement.k, measurement.sample_size].append(measurement)
    standings: dict[Measurement, Standing | None] = {}
    for rivals in contests.values():
        if len(rivals) > 1:
            best = max(rivals, key=lambda rival: rival.sign * rival.value)
            standings |= {rival: rival.standing_beside(best) for rival in rivals}
    return standings


def _standard_error(values: Floats) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values)))
