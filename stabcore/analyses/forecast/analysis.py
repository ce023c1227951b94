"""The forecast: its runs, their cost, and its part of the result."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from stabcore.analyses.base import Analysis, Record, Records, Run, ShardOutput, Workspace
from stabcore.analyses.forecast.blend import outlook, size_for
from stabcore.analyses.forecast.simulation import Simulator, fit_simulation
from stabcore.analyses.forecast.trials import Trials
from stabcore.base.results import REPLICATION, Metric, SampleSizeNeed
from stabcore.kernels.arrays import Floats
from stabcore.planning.costs import matrix_bytes, selection_bytes, selection_seconds
from stabcore.planning.forecast import COHORTS_PER_WORLD, SPLITS, WORLDS, simulated_selectors
from stabcore.selectors import Selector

BEYOND = "Beyond what this pilot can tell."
SIMULATION = "forecast/simulation"


@dataclass(frozen=True)
class ForecastRecord(Record):
    sample_size_needed: list[SampleSizeNeed]


class ForecastAnalysis(Analysis[ForecastRecord]):
    """The simulation is fitted in one stage, and its worlds are drawn in the next."""

    def runs(self) -> list[Run]:
        plan = self.plan
        if not plan.forecast:
            return []
        n_samples, n_features = len(plan.samples), len(plan.outline.features)
        halving = 2 * selection_seconds(plan, plan.selectors, n_samples // 2)
        runs = [Run(_name("split", at), halving, partial(_split, at)) for at in range(SPLITS)]
        if not self._simulated:
            return runs
        problems = len(plan.samples.outcome.groups) - 1
        fitting = 4e-7 * n_samples * n_features * problems + 2e-10 * n_samples**3
        drawing = n_features * (3e-8 * self._sizes[-1] + 1e-7 * n_samples)
        selecting = sum(selection_seconds(plan, self._simulated, size) for size in self._sizes)
        seconds = COHORTS_PER_WORLD * (drawing + selecting)
        worlds = [
            Run(_name("world", at), seconds, partial(self._world, at), stage=1)
            for at in range(WORLDS)
        ]
        return [Run(SIMULATION, fitting, _fit), *runs, *worlds]

    def memory_bytes(self) -> int:
        plan = self.plan
        if not self._simulated:
            return 0
        fitted = 500 * len(plan.outline.features) * len(plan.samples.outcome.groups)
        size = self._sizes[-1]
        return selection_bytes(plan, size) + matrix_bytes(plan.outline, size) + fitted

    def sum_up(self, work: Workspace, needed: Records) -> ForecastRecord:
        plan = self.plan
        if not plan.forecast:
            return ForecastRecord([])
        rows, needs = [], []
        n_samples, target = len(plan.samples), plan.forecast.target
        halves = _mean_of(work, "split", SPLITS)
        names = [selector.title for selector in self._simulated]
        worlds = _mean_of(work, "world", WORLDS).swapaxes(0, 1) if names else np.empty(0)
        simulated = dict(zip(names, worlds, strict=True))
        for position, selector in enumerate(plan.selectors):
            own = simulated.get(selector.title)
            for column, k in enumerate(plan.top_k):
                chance = k / len(plan.outline.features)
                curve = [(n_samples // 2, float(halves[position, column]))]
                for row, size in enumerate(self._sizes):
                    in_simulation = None if own is None else float(own[row, column])
                    ahead = outlook(curve[0][1], in_simulation, chance, size / n_samples)
                    curve.append((size, ahead.value))
                    rows.append(
                        Metric(
                            selector=selector.title,
                            metric=REPLICATION,
                            k=k,
                            sample_size=size,
                            chance=chance,
                            **vars(ahead),
                        )
                    )
                enough = size_for(target, curve)
                needs.append(
                    SampleSizeNeed(
                        selector=selector.title,
                        k=k,
                        target=target,
                        sample_size=enough,
                        reason=None if enough else BEYOND,
                    )
                )
        return ForecastRecord(needs, metrics=rows)

    @cached_property
    def _simulated(self) -> list[Selector]:
        plan = self.plan
        return simulated_selectors(plan.selectors, plan.samples) if plan.forecast else []

    @cached_property
    def _sizes(self) -> list[int]:
        forecast = self.plan.forecast
        return forecast.sizes(len(self.plan.samples)) if forecast else []

    def _world(self, number: int, work: Workspace) -> ShardOutput:
        plan, fit = self.plan, work.output_of(SIMULATION).scratch
        simulator = Simulator(work.whole, fit, plan.spec.seed, work.checkpoint)
        trials = Trials(self._simulated, plan.top_k, plan.spec.seed, work.checkpoint)
        overlaps = trials.world(simulator, number, self._sizes)
        return ShardOutput(scratch={_name("world", number): overlaps})


def _name(kind: str, number: int) -> str:
    return f"forecast/{kind}-{number}"


def _fit(work: Workspace) -> ShardOutput:
    return ShardOutput(scratch=fit_simulation(work.whole, work.checkpoint))


def _split(number: int, work: Workspace) -> ShardOutput:
    plan = work.plan
    trials = Trials(plan.selectors, plan.top_k, plan.spec.seed, work.checkpoint)
    return ShardOutput(scratch={_name("split", number): trials.split(work.whole, number)})


def _mean_of(work: Workspace, kind: str, count: int) -> Floats:
    names = (_name(kind, number) for number in range(count))
    means: Floats = np.mean([work.output_of(name).scratch[name] for name in names], axis=0)
    return means
