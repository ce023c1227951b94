"""Further shuffles for the figures whose p-value could fall on either side of 0.05.

They stop once so many were as good as the real outcome that the rest could not change the call
(Besag and Clifford 1991).
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from stabcore.analyses.archive import as_array
from stabcore.analyses.base import Fitting, Run, ShardOutput, Stage, Workspace
from stabcore.analyses.measurement import Measurement
from stabcore.analyses.stability.any_answer import as_for
from stabcore.analyses.stability.metrics import agreement, context_of
from stabcore.analyses.stability.resample import Resample
from stabcore.kernels.arrays import Floats, mean_of_defined
from stabcore.kernels.ranking import Ranking
from stabcore.measures import MEASURES
from stabcore.planning.costs import selection_seconds
from stabcore.planning.plan import Plan
from stabcore.sampling.resampling import Replicate
from stabcore.selection.rules import Selection

# The share of the further shuffles that a selector is expected to need.
EXPECTED_CLOSE = 0.15
SETTLED = "settled"


@dataclass(frozen=True)
class CloseCalls:
    """Those of one selector, at the largest sample size."""

    plan: Plan
    position: int

    def run(self, close: Callable[[Workspace, int], list[Measurement]]) -> Run:
        """`close` gives a selector's figures that need further shuffles."""
        selector = [self.plan.selectors[self.position]]
        seconds = sum(
            selection_seconds(self.plan, selector, len(replicate.train), len(shuffles))
            for shuffles in _rounds(self.plan)
            for replicate in _rerun(self.plan, shuffles)
        )
        compute = partial(self._compute, close)
        return Run(self._name, EXPECTED_CLOSE * seconds, compute, Stage.CLOSE_CALLS)

    def settled(self, work: Workspace, measurements: list[Measurement]) -> list[Measurement]:
        """The selector's measurements, with any further shuffles."""
        if self._name not in work.runs:
            return measurements
        stored = json.loads(work.output_of(self._name).scratch[SETTLED].tobytes())
        found = {(each.metric, each.k): each for each in map(Measurement.restore, stored)}
        return [found.get((each.metric, each.k), each) for each in measurements]

    @property
    def _name(self) -> str:
        return f"close calls/{self.position}"

    def _compute(
        self, close: Callable[[Workspace, int], list[Measurement]], work: Workspace
    ) -> ShardOutput:
        calls, most = close(work, self.position), self.plan.spec.max_permutations or 0
        for shuffles in _rounds(self.plan):
            if not (places := [at for at, each in enumerate(calls) if each.could_pass(most)]):
                break
            figures = self._figures(work, shuffles, [calls[at] for at in places])
            for at, further in zip(places, figures.T, strict=True):
                calls[at] = replace(calls[at], shuffles=np.append(calls[at].shuffles, further))
        return ShardOutput(scratch={SETTLED: as_array(json.dumps([m.state() for m in calls]))})

    def _figures(self, work: Workspace, shuffles: range, calls: list[Measurement]) -> Floats:
        """Shuffles × calls."""
        plan, splits = self.plan, self.plan.splits[-1]
        selector, outcome = plan.selectors[self.position], plan.samples.outcome
        is_stability = np.array([each.metric in MEASURES for each in calls])
        sizes = [each.k or 0 for each in calls if each.metric not in MEASURES]
        rankings: list[dict[Replicate, Ranking]] = [{} for _ in shuffles]
        performances: list[list[Floats]] = [[] for _ in shuffles]
        for replicate in _rerun(plan, shuffles):
            real = Resample.of(work, replicate)
            # A small training set has few distinct shuffles.
            known: dict[bytes, Selection] = {}
            for at, permutation in enumerate(shuffles):
                resample = real.shuffled(splits, permutation)
                if (key := resample.outcome.scoring.targets.tobytes()) not in known:
                    known[key] = resample.select(selector)
                rankings[at][replicate] = known[key].ranking
                if sizes and replicate is not splits.reference:
                    lists = resample.lists(known[key], sizes)
                    (scores,) = resample.assess([resample.predict(lists, plan.predictors[:1])])
                    performances[at].append(scores[:, 0, outcome.scores.index(outcome.performance)])
        wanted = [
            (as_for(selector, MEASURES[each.metric]), each.k)
            for each in calls
            if each.metric in MEASURES
        ]
        figures, context = np.empty((len(shuffles), len(calls))), context_of(work)
        groups = splits.collections(splits.rerun_by(shuffles[0]))
        for row, ranked, scored in zip(figures, rankings, performances, strict=True):
            row[is_stability] = agreement(groups, ranked, wanted, context)
            row[~is_stability] = mean_of_defined(np.array(scored)) if sizes else ()
        return figures


def fittings(plan: Plan) -> Iterator[Fitting]:
    for shuffles in _rounds(plan):
        for replicate in _rerun(plan, shuffles):
            for each in shuffles:
                yield Fitting(replicate.train, replicate.key, each, plan.splits[-1])


def _rounds(plan: Plan) -> list[range]:
    """The further shuffles, in sets that rerun the same replicates."""
    first, most = plan.spec.permutations, plan.spec.max_permutations or 0
    step = plan.splits[-1].n_reruns
    return [range(start, most, step) for start in range(first, min(most, first + step))]


def _rerun(plan: Plan, shuffles: range) -> list[Replicate]:
    splits = plan.splits[-1]
    return [*splits.rerun_by(shuffles[0]), *filter(None, [splits.reference])]
