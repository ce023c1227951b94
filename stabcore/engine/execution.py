"""A plan with its data: computes any of its shards, and then its summary."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any, cast

from numpy.typing import NDArray

from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Analysis, Found, Record, ShardOutput, Views, Workspace
from stabcore.analyses.blocks import BlockAnalysis
from stabcore.analyses.forecast.analysis import ForecastAnalysis
from stabcore.analyses.lists import ListAnalysis
from stabcore.analyses.sets.analysis import SetAnalysis
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.analyses.survey import SurveyAnalysis, survey_of
from stabcore.analyses.suspects import SuspectAnalysis
from stabcore.base.memory import keep_freed_memory
from stabcore.base.results import Answer, Provenance, Result
from stabcore.data.dataset import Dataset
from stabcore.engine.schedule import Schedule
from stabcore.kernels.arrays import Arrays
from stabcore.planning.plan import Plan

Outputs = Callable[[int], ShardOutput]


@dataclass(frozen=True)
class Summary:
    result: Result
    answer: Answer
    index: Arrays
    """What an `Archive` needs beside the shards' kept arrays."""


class Execution:
    """`outputs` gives a finished shard's arrays, and may load them lazily. `checkpoint` is called
    often; raise from it to abandon the work."""

    def __init__(self, plan: Plan, data: Dataset, test: Dataset | None = None) -> None:
        keep_freed_memory()
        self.plan, self.schedule, self._datasets = plan, Schedule(plan), (data, test)
        self._surveyed: Views | None = None

    def run_shard(
        self, position: int, outputs: Outputs, checkpoint: Callable[[], None] = lambda: None
    ) -> ShardOutput:
        workspace_of = cache(lambda analysis: self.workspace(analysis, outputs, checkpoint))
        kept: dict[str, NDArray[Any]] = {}
        scratch: dict[str, NDArray[Any]] = {}
        for run in self.schedule.shards[position].runs:
            output = run.compute(workspace_of(self.schedule.analysis_of(run)))
            kept.update(output.kept)
            scratch |= {run.prefix + name: each for name, each in output.scratch.items()}
        # A run that has something to tell is alone in its shard.
        return replace(output, kept=kept, scratch=scratch)

    def summarise(self, outputs: Outputs, checkpoint: Callable[[], None] = lambda: None) -> Summary:
        plan = self.plan
        records: dict[type[Analysis[Any]], Record] = {}
        for analysis in self.schedule.analyses:
            work = self.workspace(type(analysis), outputs, checkpoint, records)
            records[type(analysis)] = analysis.sum_up(work)

        def record_of(analysis: type[Analysis[Found]]) -> Found:
            return cast(Found, records[analysis])

        provenance = Provenance(
            dataset_sha256=plan.outline.sha256,
            test_dataset_sha256=plan.test_outline.sha256 if plan.test_outline else None,
            job=plan.spec.model_dump(mode="json"),
            versions=_versions(),
        )
        found, signed = records.values(), record_of(SignatureAnalysis)
        tested = record_of(AssociationAnalysis)
        result = Result(
            verdict=tested.verdict,
            rivals=tested.rivals,
            adjusted=tested.adjusted,
            evidence=tested.evidence,
            recommendation=signed.recommendation,
            performance=signed.figures.performance,
            calls=signed.figures.calls,
            validation_size=signed.figures.validation_size,
            ceiling=signed.figures.ceiling,
            lengths=signed.figures.lengths,
            blocks=record_of(BlockAnalysis).blocks,
            lists=record_of(ListAnalysis).lists,
            suspects=record_of(SuspectAnalysis).suspects,
            sets=record_of(SetAnalysis).summary,
            sample_size_needed=record_of(ForecastAnalysis).sample_size_needed,
            metrics=[signed.agreeing(row) for record in found for row in record.metrics],
            warnings=[notice for record in found for notice in record.warnings],
            provenance=provenance,
        )
        index = {name: each.stored[name] for each in found for name in each.stored}
        return Summary(result, signed.answer, index)

    def workspace(
        self,
        analysis: type[Analysis[Any]],
        outputs: Outputs,
        checkpoint: Callable[[], None] = lambda: None,
        records: dict[type[Analysis[Any]], Record] | None = None,
    ) -> Workspace:
        """What this analysis may read. There are `records` only in the summary."""
        schedule, views = self.schedule, partial(self._views, outputs)
        runs = ChainMap(*(schedule.runs[each] for each in (analysis, *analysis.needs)))
        needed = {each: records[each] for each in analysis.needs} if records else {}
        given = runs, schedule.shard_of, outputs, needed, checkpoint
        return Workspace(self.plan, self._datasets, views, *given)

    def _views(self, outputs: Outputs) -> Views:
        """The same for all shards, as a view remembers what was computed from it."""
        if not self._surveyed:
            survey = survey_of(self.workspace(SurveyAnalysis, outputs))
            self._surveyed = survey.views(self.plan, *self._datasets)
        return self._surveyed


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("stabcore", "numpy", "scipy", "numba", "scikit-learn")}
