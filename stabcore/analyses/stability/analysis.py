"""The stability analysis: its runs, their cost, and its part of the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from stabcore.analyses.archive import contents_arrays
from stabcore.analyses.associations.analysis import AssociationAnalysis, has_signal
from stabcore.analyses.base import (
    Analysis,
    Fitting,
    Record,
    Run,
    ShardOutput,
    Stage,
    Workspace,
)
from stabcore.analyses.held_out import MOST_FOLDS
from stabcore.analyses.measurement import Measurement, tabulate
from stabcore.analyses.recommendation import ListComparison, stability_criterion
from stabcore.analyses.stability import metrics, notices
from stabcore.analyses.stability.chance import chance_notices
from stabcore.analyses.stability.comparison import comparison
from stabcore.analyses.stability.leading import contenders, leading_runs, run_name
from stabcore.analyses.stability.measuring import Measured
from stabcore.analyses.stability.runs import ReplicateRun
from stabcore.base.results import ReplicateId
from stabcore.planning.costs import has_baseline, selection_bytes
from stabcore.sampling.resampling import FULL, Splits, full_replicate
from stabcore.selection.external import gives_sets

# A job with more list lengths than this gets further shuffles for the recommended one alone.
FEW_LENGTHS = 3
# The share of the further shuffles that a job is expected to need.
EXPECTED_CLOSE = 0.2
# A feature of a shortlist, as JSON.
LISTED_BYTES = 600


@dataclass(frozen=True)
class StabilityRecord(Record):
    comparison: ListComparison
    far: list[str]
    """The samples that are unlike all others."""


class StabilityAnalysis(Analysis[StabilityRecord]):
    """The leading selector runs first, then all of them, and then each is measured. Last, a
    selector whose p-value could fall on either side of 0.05 gets further shuffles."""

    needs = (AssociationAnalysis,)

    def runs(self) -> list[Run]:
        plan = self.plan
        first = [
            Run(run_name(name), run.seconds(plan), run.compute)
            for name, run in self._first_runs().items()
        ]
        measuring = [each.run(plan) for splits in plan.splits for each in self._measured(splits)]
        further = [
            Run(
                run_name(name, True),
                EXPECTED_CLOSE * run.seconds(plan),
                partial(self._rerun, run),
                Stage.CLOSE_CALLS,
            )
            for name, run in self._further_runs().items()
        ]
        return leading_runs(plan) + first + measuring + further

    def fittings(self) -> Iterator[Fitting]:
        for run in (*self._first_runs().values(), *self._further_runs().values()):
            for shuffle in run.permutations:
                yield Fitting(run.replicate.train, run.replicate.key, shuffle, run.splits)

    def disk_bytes(self) -> int:
        first, further = (
            sum(run.disk_bytes(self.plan) for run in runs.values())
            for runs in (self._first_runs(), self._further_runs())
        )
        plan = self.plan
        listed = sum(min(len(plan.outline.features), 3 * k) for k in plan.top_k)
        shortlists = LISTED_BYTES * listed * len(plan.selectors) * len(plan.splits)
        memberships = 4 * len(plan.samples) * sum(len(each.replicates) for each in plan.splits)
        return round(first + EXPECTED_CLOSE * further) + shortlists + memberships

    def memory_bytes(self) -> int:
        plan, n_features = self.plan, len(self.plan.outline.features)
        labelings = 2 + (plan.spec.max_permutations or 0) // plan.splits[0].n_reruns
        rankings = 12 * n_features * len(plan.selectors) * labelings
        comparing = 28 * n_features * max(len(splits.replicates) for splits in plan.splits)
        # The summary holds the contenders' predictions, and copies of the winner's.
        largest = sorted(run.prediction_bytes(plan) for run in self._first_runs().values())
        predictions = (len(contenders(plan)) + 3) * sum(largest[-MOST_FOLDS:])
        return max(selection_bytes(plan, len(plan.samples)) + rankings, comparing, predictions)

    def summary_seconds(self) -> float:
        return 0.05 + 5e-8 * len(self.plan.samples) * len(self.plan.outline.features)

    def sum_up(self, work: Workspace) -> StabilityRecord:
        plan, close = self.plan, self._close_calls(work)
        measurements: list[Measurement] = []
        separating, far = notices.scan(work)
        warnings = list(notices.about_data(work, separating, far))
        shards = {each: work.shard_of[run_name(each)] for each in self._first_runs()}
        stored = contents_arrays(plan, shards)
        for splits in plan.splits:
            if has_baseline(plan):
                unselected = metrics.SelectorRuns(work, splits, None, plan.spec.permutations)
                measurements += metrics.performance(unselected)
            for each in self._measured(splits):
                n_shuffles = plan.spec.permutations
                if splits is plan.splits[-1] and each.position in close:
                    n_shuffles = plan.spec.max_permutations or 0
                    measurements += each.measure(work, n_shuffles)
                else:
                    measurements += each.measurements(work)
                if gives_sets(plan.selectors[each.position]):
                    runs = metrics.SelectorRuns(work, splits, each.position, n_shuffles)
                    measurements += metrics.whole_sets(runs)
                warnings += each.notices(work)
                stored |= each.shortlists(work)
        compared, rows = self._comparison(work), tabulate(measurements)
        warnings[:0] = chance_notices(plan, rows, compared, has_signal(work))
        return StabilityRecord(compared, far, metrics=rows, warnings=warnings, stored=stored)

    def _measured(self, splits: Splits) -> list[Measured]:
        return [Measured(splits, position) for position in range(len(self.plan.selectors))]

    def _at_largest_size(self, work: Workspace) -> list[list[Measurement]]:
        measured = self._measured(self.plan.splits[-1])
        return work.shared("measurements", lambda: [each.measurements(work) for each in measured])

    def _comparison(self, work: Workspace) -> ListComparison:
        name = stability_criterion(self.plan).name
        values = [[m.value for m in own if m.metric == name] for own in self._at_largest_size(work)]
        return work.shared("comparison", lambda: comparison(work, np.array(values)))

    def _close_calls(self, work: Workspace) -> list[int]:
        """Those selectors' positions. Without a signal there is no selector to choose."""
        plan = self.plan
        if (plan.spec.max_permutations or 0) <= plan.spec.permutations or not has_signal(work):
            return []
        rivals = self._comparison(work)
        lengths = plan.top_k if len(plan.top_k) <= FEW_LENGTHS else [plan.top_k[rivals.winner()[1]]]
        # Dice is what the report quotes.
        deciding = {rivals.performance_metric, rivals.stability_metric, "dice"}
        return [
            position
            for position, own in enumerate(self._at_largest_size(work))
            if any(m.is_close for m in own if m.metric in deciding and m.k in (None, *lengths))
        ]

    def _rerun(self, run: ReplicateRun, work: Workspace) -> ShardOutput:
        positions = work.data.shared("close calls", lambda: self._close_calls(work))
        return run.compute(work, positions) if positions else ShardOutput()

    def _first_runs(self) -> dict[ReplicateId, ReplicateRun]:
        """The ranking on all samples comes first, as it takes longest."""
        plan = self.plan
        everyone = ReplicateRun(full_replicate(len(plan.samples)), plan.splits[-1], [None])
        runs: dict[ReplicateId, ReplicateRun] = {FULL: everyone}
        for splits in plan.splits:
            replicates = [*filter(None, [splits.reference]), *splits.replicates]
            runs |= {each.id: ReplicateRun(each, splits, [None]) for each in replicates}
            _add_shuffles(runs, splits, range(plan.spec.permutations))
        return runs

    def _further_runs(self) -> dict[ReplicateId, ReplicateRun]:
        spec = self.plan.spec
        runs: dict[ReplicateId, ReplicateRun] = {}
        _add_shuffles(
            runs, self.plan.splits[-1], range(spec.permutations, spec.max_permutations or 0)
        )
        return runs


def _add_shuffles(runs: dict[ReplicateId, ReplicateRun], splits: Splits, shuffles: range) -> None:
    for permutation in shuffles:
        for each in [*filter(None, [splits.reference]), *splits.rerun_by(permutation)]:
            runs.setdefault(each.id, ReplicateRun(each, splits)).permutations.append(permutation)
