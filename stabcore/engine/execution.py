"""A plan with its data: computes any of its shards, and then its summary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any

from numpy.typing import NDArray

from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Records, ShardOutput, Workspace
from stabcore.analyses.forecast.analysis import ForecastAnalysis
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.base.model import Notice
from stabcore.base.results import Provenance, Result
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.engine.schedule import Schedule
from stabcore.engine.unseen import without_training_samples
from stabcore.kernels.arrays import Arrays
from stabcore.planning.plan import Plan
from stabcore.preprocessing.other_scale import is_on_another_scale

Outputs = Callable[[int], ShardOutput]


@dataclass(frozen=True)
class Summary:
    result: Result
    index: Arrays
    """What an `Archive` needs beside the shards' kept arrays."""


class Execution:
    """`outputs` gives a finished shard's arrays, and may load them lazily. `checkpoint` is called
    often; raise from it to abandon the work."""

    def __init__(self, plan: Plan, data: Dataset, test: Dataset | None = None) -> None:
        self._notices: list[Notice] = []
        if test and plan.test_samples:
            unseen, self._notices = without_training_samples(plan.test_samples, test, data)
            plan = replace(plan, test_samples=unseen)
        self.plan, self.schedule = plan, Schedule(plan)
        self._data, self._test = DataView(data, plan.samples), None
        if test and plan.test_samples:
            self._test = DataView(test, plan.test_samples, data.outline.features)
            if plan.spec.test_scale == "auto":
                self._test.has_own_scale = is_on_another_scale(
                    plan.spec.steps, self._data, self._test
                )

    def run_shard(
        self, position: int, outputs: Outputs, checkpoint: Callable[[], None] = lambda: None
    ) -> ShardOutput:
        work = self.workspace(outputs, checkpoint)
        kept: dict[str, NDArray[Any]] = {}
        scratch: dict[str, NDArray[Any]] = {}
        for run in self.schedule.shards[position].runs:
            output = run.compute(work)
            kept.update(output.kept)
            scratch.update(output.scratch)
        return ShardOutput(kept, scratch)

    def summarise(self, outputs: Outputs, checkpoint: Callable[[], None] = lambda: None) -> Summary:
        plan, work, records = self.plan, self.workspace(outputs, checkpoint), Records({})
        for analysis in self.schedule.analyses:
            needed = Records({each: records[each] for each in analysis.needs})
            records.by_analysis[type(analysis)] = analysis.sum_up(work, needed)
        provenance = Provenance(
            dataset_sha256=plan.outline.sha256,
            test_dataset_sha256=plan.test_outline.sha256 if plan.test_outline else None,
            job=plan.spec.model_dump(mode="json"),
            versions=_versions(),
        )
        found = records.by_analysis.values()
        result = Result(
            verdict=records[AssociationAnalysis].verdict,
            rivals=records[AssociationAnalysis].rivals,
            recommendation=records[SignatureAnalysis].recommendation,
            performance=records[SignatureAnalysis].performance,
            ceiling=records[SignatureAnalysis].ceiling,
            lengths=records[SignatureAnalysis].lengths,
            sample_size_needed=records[ForecastAnalysis].sample_size_needed,
            metrics=[row for record in found for row in record.metrics],
            warnings=[*self._notices, *(notice for each in found for notice in each.warnings)],
            provenance=provenance,
        )
        return Summary(result, {name: each.stored[name] for each in found for name in each.stored})

    def workspace(
        self, outputs: Outputs, checkpoint: Callable[[], None] = lambda: None
    ) -> Workspace:
        shard_of = self.schedule.shard_of
        return Workspace(self.plan, self._data, self._test, shard_of, outputs, checkpoint)


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("stabcore", "numpy", "scipy", "numba", "scikit-learn")}
