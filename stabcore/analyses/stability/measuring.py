"""Turn one selector's rankings and scores into its measurements and shortlists."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from stabcore.analyses.archive import as_array, shortlist_arrays
from stabcore.analyses.associations.analysis import associations_of, has_signal
from stabcore.analyses.base import Run, ShardOutput, Stage, Workspace
from stabcore.analyses.measurement import Measurement
from stabcore.analyses.stability import metrics, notices
from stabcore.analyses.stability.leading import full_ranking
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.analyses.stability.shortlist import Shortlists
from stabcore.base.model import Notice
from stabcore.data.outline import Outline
from stabcore.kernels.arrays import Arrays, Ints
from stabcore.planning.plan import Plan
from stabcore.sampling.resampling import Splits

FOUND = "found"


@dataclass(frozen=True)
class Measured:
    """One selector at one sample size."""

    splits: Splits
    position: int

    def run(self, plan: Plan) -> Run:
        return Run(self._name, self._seconds(plan), self._compute, Stage.MEASURING)

    def measurements(self, work: Workspace) -> list[Measurement]:
        return [Measurement.restore(each) for each in self._stored(work)["measurements"]]

    def notices(self, work: Workspace) -> list[Notice]:
        return [Notice(**each) for each in self._stored(work)["notices"]]

    def shortlists(self, work: Workspace) -> Arrays:
        scratch = work.output_of(self._name).scratch
        return {name: scratch[name] for name in scratch if name != FOUND}

    @property
    def _name(self) -> str:
        return f"measured/{self.splits.sample_size}/{self.position}"

    def _stored(self, work: Workspace) -> dict[str, list[dict[str, Any]]]:
        return dict(json.loads(work.output_of(self._name).scratch[FOUND].tobytes()))

    def _compute(self, work: Workspace) -> ShardOutput:
        plan, splits = work.plan, self.splits
        runs = SelectorRuns(work, splits, self.position)
        found = {
            "measurements": [each.state() for each in _measure(runs)],
            "notices": [each.model_dump() for each in notices.about_lists(runs)],
        }
        scratch = {FOUND: as_array(json.dumps(found))}
        shortlists = Shortlists(
            [runs.rankings[replicate] for replicate in splits.replicates],
            full_ranking(work, self.position),
            plan.top_k[-1],
            associations_of(work),
            work.correlations,
            None if plan.selectors[self.position].groups else _candidates(work, splits),
            has_places=has_signal(work) or not plan.spec.permutations,
        )
        for k in plan.top_k:
            work.checkpoint()
            scratch |= shortlist_arrays(self.position, k, splits.sample_size, shortlists.at(k))
        return ShardOutput(scratch=scratch)

    def _seconds(self, plan: Plan) -> float:
        splits, n_features, permutations = (
            self.splits,
            len(plan.outline.features),
            plan.spec.permutations,
        )
        per_pair = sum(measure.seconds(n_features, plan.top_k) for measure in plan.measures)
        size = len(splits.replicates if splits.pooled else splits.repeats[0])
        within = size if splits.reference else size * (size - 1) // 2
        pairs = (
            within + permutations
            if splits.pooled
            else within * (len(splits.repeats) + permutations)
        )
        all_pairs = any(measure.compares_all_features for measure in plan.measures)
        correlating = all_pairs * n_features**2 * (1e-8 + 4e-11 * len(plan.samples))
        listed = sum(min(n_features, 4 * k) for k in plan.top_k)
        return 0.02 + pairs * per_pair + correlating / len(plan.selectors) + 5e-5 * listed


def _measure(runs: SelectorRuns) -> list[Measurement]:
    return [
        *metrics.stability(runs, metrics.context_of(runs.work), runs.plan.measures),
        *metrics.performance(runs),
        *metrics.recovery(runs, _known_features(runs.plan.outline)),
    ]


def _candidates(work: Workspace, splits: Splits) -> int | None:
    """The p in the bound on false picks: the fewest features that a half could choose from."""
    if work.plan.spec.resampling.scheme != "halves":
        return None
    return int(SelectorRuns(work, splits, None).stacked("candidates", splits.replicates).min())


def _known_features(outline: Outline) -> dict[str, Ints]:
    if not outline.truth:
        return {}
    true = set(outline.truth.true_features)
    kinds = {"true": true, "relevant": true | set(outline.truth.relevant_features)}
    return {
        kind: np.flatnonzero([name in names for name in outline.features])
        for kind, names in kinds.items()
        if names
    }
