"""The stability analysis: its runs, their cost, and its part of the result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stabcore.analyses.archive import contents_arrays
from stabcore.analyses.associations.analysis import AssociationAnalysis, has_signal
from stabcore.analyses.base import (
    Analysis,
    Fitting,
    Record,
    Run,
    Workspace,
)
from stabcore.analyses.held_out import MOST_FOLDS
from stabcore.analyses.measurement import Measurement, tabulate
from stabcore.analyses.recommendation import ListComparison, stability_criterion
from stabcore.analyses.stability import close_calls, metrics, notices
from stabcore.analyses.stability.chance import chance_notices
from stabcore.analyses.stability.close_calls import CloseCalls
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
        further = [CloseCalls(plan, at).run(self._close) for at in self._with_further]
        return leading_runs(plan) + first + measuring + further

    def fittings(self) -> Iterator[Fitting]:
        for run in self._first_runs().values():
            for shuffle in run.permutations:
                yield Fitting(run.replicate.train, run.replicate.key, shuffle, run.splits)
        yield from close_calls.fittings(self.plan)

    def disk_bytes(self) -> int:
        first = sum(run.disk_bytes(self.plan) for run in self._first_runs().values())
        plan = self.plan
        listed = sum(min(len(plan.outline.features), 3 * k) for k in plan.top_k)
        shortlists = LISTED_BYTES * listed * len(plan.selectors) * len(plan.splits)
        memberships = 4 * len(plan.samples) * sum(len(each.replicates) for each in plan.splits)
        return first + shortlists + memberships

    def memory_bytes(self) -> int:
        plan, n_features = self.plan, len(self.plan.outline.features)
        first, most = (
            2 + each // plan.splits[0].n_reruns
            for each in (plan.spec.permutations, plan.spec.max_permutations or 0)
        )
        # A round of close calls holds one selector's rankings on a whole repeat.
        n_rankings = max(len(plan.selectors) * first, len(plan.splits[0].rerun_by(0)) * most)
        rankings = 12 * n_features * n_rankings
        comparing = 28 * n_features * max(len(splits.replicates) for splits in plan.splits)
        # The summary holds the contenders' predictions, and copies of the winner's.
        largest = sorted(run.prediction_bytes(plan) for run in self._first_runs().values())
        predictions = (len(contenders(plan)) + 3) * sum(largest[-MOST_FOLDS:])
        return max(selection_bytes(plan, len(plan.samples)) + rankings, comparing, predictions)

    def summary_seconds(self) -> float:
        return 0.05 + 5e-8 * len(self.plan.samples) * len(self.plan.outline.features)

    def sum_up(self, work: Workspace) -> StabilityRecord:
        plan = self.plan
        measurements: list[Measurement] = []
        separating, far = notices.scan(work)
        warnings = list(notices.about_data(work, separating, far))
        shards = {each: work.shard_of[run_name(each)] for each in self._first_runs()}
        stored = contents_arrays(plan, shards)
        for splits in plan.splits:
            if has_baseline(plan):
                unselected = metrics.SelectorRuns(work, splits, None)
                measurements += metrics.performance(unselected)
            for each in self._measured(splits):
                own, is_last = each.measurements(work), splits is plan.splits[-1]
                further = CloseCalls(plan, each.position)
                measurements += further.settled(work, own) if is_last else own
                if gives_sets(plan.selectors[each.position]):
                    runs = metrics.SelectorRuns(work, splits, each.position)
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

    @property
    def _with_further(self) -> range:
        """The positions of the selectors that may get further shuffles."""
        spec = self.plan.spec
        return range(len(self.plan.selectors) * ((spec.max_permutations or 0) > spec.permutations))

    def _close(self, work: Workspace, position: int) -> list[Measurement]:
        """A selector's close calls. Without a signal there is no selector to choose."""
        if not has_signal(work):
            return []
        plan, rivals = self.plan, self._comparison(work)
        lengths = plan.top_k if len(plan.top_k) <= FEW_LENGTHS else [plan.top_k[rivals.winner()[1]]]
        # Dice is what the report quotes.
        deciding = {rivals.performance_metric, rivals.stability_metric, "dice"}
        own = self._at_largest_size(work)[position]
        return [m for m in own if m.metric in deciding and m.k in (None, *lengths) and m.is_close]

    def _first_runs(self) -> dict[ReplicateId, ReplicateRun]:
        """The ranking on all samples comes first, as it takes longest."""
        plan = self.plan
        everyone = ReplicateRun(full_replicate(len(plan.samples)), plan.splits[-1], [None])
        runs: dict[ReplicateId, ReplicateRun] = {FULL: everyone}
        for splits in plan.splits:
            replicates = [*filter(None, [splits.reference]), *splits.replicates]
            runs |= {each.id: ReplicateRun(each, splits, [None]) for each in replicates}
            for permutation in range(plan.spec.permutations):
                for each in [*filter(None, [splits.reference]), *splits.rerun_by(permutation)]:
                    runs[each.id].permutations.append(permutation)
        return runs
