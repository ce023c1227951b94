"""The forecast: its runs, their cost, and its part of the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from stabcore.analyses.base import Analysis, Fitting, Record, Run, ShardOutput, Workspace
from stabcore.analyses.forecast.curve import outlook, size_for
from stabcore.analyses.forecast.trials import Trials, disjoint_parts
from stabcore.base.results import REPLICATION, Metric, SampleSizeNeed
from stabcore.planning.costs import selection_bytes, selection_seconds
from stabcore.planning.forecast import SPLITS

BEYOND = "Beyond what this pilot can tell."
DICE = "dice"


@dataclass(frozen=True)
class ForecastRecord(Record):
    sample_size_needed: list[SampleSizeNeed]


class ForecastAnalysis(Analysis[ForecastRecord]):
    def runs(self) -> list[Run]:
        plan = self.plan
        seconds = 2 * selection_seconds(plan, plan.selectors, len(plan.samples) // 2)
        numbers = range(SPLITS if plan.forecast else 0)
        return [Run(_name(number), seconds, partial(_split, number)) for number in numbers]

    def fittings(self) -> Iterator[Fitting]:
        for number in range(SPLITS if self.plan.forecast else 0):
            yield from disjoint_parts(self.plan.samples, self.plan.spec.seed, number)

    def memory_bytes(self) -> int:
        return selection_bytes(self.plan, len(self.plan.samples) // 2)

    def sum_up(self, work: Workspace) -> ForecastRecord:
        plan, n_samples = self.plan, len(self.plan.samples)
        if not plan.forecast:
            return ForecastRecord([])
        rows, needs, target = [], [], plan.forecast.target
        halves = np.mean([work.output_of(_name(at)).scratch[DICE] for at in range(SPLITS)], axis=0)
        for position, selector in enumerate(plan.selectors):
            for column, k in enumerate(plan.top_k):
                chance, about = k / len(plan.outline.features), {"selector": selector.title, "k": k}
                measured = halves[position, column].item()
                points = [(n_samples // 2, measured)]
                for size in plan.forecast.sizes(n_samples):
                    ahead = outlook(measured, chance, selector.growth, size / n_samples)
                    points.append((size, ahead.value))
                    figures = about | vars(ahead) | {"sample_size": size, "chance": chance}
                    rows.append(Metric(metric=REPLICATION, **figures))
                enough = size_for(target, points)
                found = {"sample_size": enough, "reason": None if enough else BEYOND}
                needs.append(SampleSizeNeed.model_validate(about | found | {"target": target}))
        return ForecastRecord(needs, metrics=rows)


def _name(number: int) -> str:
    return f"forecast/{number}"


def _split(number: int, work: Workspace) -> ShardOutput:
    plan = work.plan
    trials = Trials(plan.selectors, plan.top_k, plan.spec.seed, work.checkpoint)
    return ShardOutput(scratch={DICE: trials.split(work.whole, number)})
