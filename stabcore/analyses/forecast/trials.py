"""Disjoint parts of the pilot are independent studies, so their lists' overlap can be measured."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from stabcore.analyses.base import Fitting
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.randomness import stream
from stabcore.preprocessing import Pipeline
from stabcore.sampling.training import prepare
from stabcore.sampling.units import Units
from stabcore.selection.rules import select
from stabcore.selectors import Selector

# Keys of the real replicates start with their sample size, which is never 0.
SPLIT_KEY = 0


def disjoint_parts(samples: Samples, seed: int, number: int, n_parts: int = 2) -> list[Fitting]:
    units = Units.of(samples.outcome.strata, samples.design.subjects)
    part = units.folds(n_parts, stream(seed, "forecast split", number))
    return [Fitting(np.flatnonzero(part == at), (SPLIT_KEY, number, at)) for at in range(n_parts)]


@dataclass(frozen=True)
class Trials:
    selectors: list[Selector]
    top_k: list[int]
    seed: int
    checkpoint: Callable[[], None] = lambda: None

    def split(self, pilot: Pipeline, number: int, n_parts: int = 2) -> Floats:
        """Dice between disjoint parts of the pilot, which are independent: selectors × k."""
        parts = disjoint_parts(pilot.data.samples, self.seed, number, n_parts)
        return self.agreement([self.lists(pilot, each.rows, each.key) for each in parts])

    def lists(self, cohort: Pipeline, rows: Ints, key: tuple[int, ...]) -> list[Ints]:
        pipeline = Pipeline(cohort.settings, cohort.data, rows)
        training = prepare(pipeline, self.seed, key, self.checkpoint)
        outcome = cohort.data.samples.outcome.take(rows)
        rankings = (select(each, training, outcome).ranking for each in self.selectors)
        return [ranking.order[: max(self.top_k)].copy() for ranking in rankings]

    def agreement(self, cohorts: list[list[Ints]]) -> Floats:
        """The mean Dice over the pairs of cohorts: selectors × k."""
        overlaps = [
            [[_dice(a[:k], b[:k]) for k in self.top_k] for a, b in zip(first, second, strict=True)]
            for first, second in combinations(cohorts, 2)
        ]
        means: Floats = np.mean(overlaps, axis=0)
        return means


def _dice(first: Ints, second: Ints) -> float:
    return 2 * len(np.intersect1d(first, second)) / max(1, len(first) + len(second))
