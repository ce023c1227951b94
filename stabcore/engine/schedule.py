"""A plan's runs, in stages and bundled into shards."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Analysis, Run, Stage
from stabcore.analyses.blocks import BlockAnalysis
from stabcore.analyses.cohorts import CohortAnalysis
from stabcore.analyses.forecast.analysis import ForecastAnalysis
from stabcore.analyses.lists import ListAnalysis
from stabcore.analyses.projection import ProjectionAnalysis
from stabcore.analyses.sets.analysis import SetAnalysis
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.analyses.survey import SurveyAnalysis
from stabcore.analyses.suspects import SuspectAnalysis
from stabcore.planning.costs import matrix_bytes
from stabcore.planning.plan import Plan

# In the order in which they sum up: each comes after those that it needs.
ANALYSES: tuple[type[Analysis[Any]], ...] = (
    SurveyAnalysis,
    AssociationAnalysis,
    SetAnalysis,
    StabilityAnalysis,
    CohortAnalysis,
    SignatureAnalysis,
    ListAnalysis,
    SuspectAnalysis,
    BlockAnalysis,
    ForecastAnalysis,
    ProjectionAnalysis,
)
# Runs are bundled up to about this much work, so that a shard outweighs its bookkeeping.
SHARD_SECONDS = 0.25
# A stage waits for its last shard, so towards its end they shrink, down to this.
LAST_SECONDS = 0.08
# The interpreter, the libraries and the chunks in flight.
BASE_BYTES = 400 << 20
# What is stored of each feature's own test.
TEST_BYTES = 110


@dataclass
class Shard:
    stage: int
    runs: list[Run] = field(default_factory=list)
    seconds: float = 0
    """Estimated CPU time."""

    def has_room_for(self, run: Run, seconds_left: float) -> bool:
        """`seconds_left` is the work of its stage that no shard has yet."""
        enough = min(SHARD_SECONDS, max(LAST_SECONDS, seconds_left / 4))
        return self.seconds < enough and not self.runs[-1].is_awaited and self.stage == run.stage


@dataclass(frozen=True)
class Schedule:
    plan: Plan

    @cached_property
    def analyses(self) -> list[Analysis[Any]]:
        return [analysis(self.plan) for analysis in ANALYSES]

    @cached_property
    def runs(self) -> dict[type[Analysis[Any]], dict[str, Run]]:
        """Each analysis's own, by name."""
        return {type(each): {run.name: run for run in each.runs()} for each in self.analyses}

    @cached_property
    def shards(self) -> list[Shard]:
        shards: list[Shard] = []
        runs = [run for own in self.runs.values() for run in own.values()]
        left = {stage: sum(run.seconds for run in runs if run.stage == stage) for stage in Stage}
        for run in sorted(runs, key=lambda run: (run.stage, not run.is_awaited)):
            if not (shards and shards[-1].has_room_for(run, left[run.stage])):
                shards.append(Shard(run.stage))
            shards[-1].runs.append(run)
            shards[-1].seconds += run.seconds
            left[run.stage] -= run.seconds
        return shards

    @cached_property
    def shard_of(self) -> dict[str, int]:
        return {run.name: at for at, shard in enumerate(self.shards) for run in shard.runs}

    def analysis_of(self, run: Run) -> type[Analysis[Any]]:
        return next(analysis for analysis, own in self.runs.items() if run.name in own)

    @property
    def seconds(self) -> float:
        """Estimated CPU time of the whole job."""
        summing_up = sum(analysis.summary_seconds() for analysis in self.analyses)
        return sum(shard.seconds for shard in self.shards) + summing_up

    @property
    def disk_bytes(self) -> int:
        """Estimated peak of what the job stores."""
        tests = TEST_BYTES * len(self.plan.outline.features)
        return tests + sum(analysis.disk_bytes() for analysis in self.analyses)

    @property
    def memory_bytes(self) -> int:
        """Estimated peak memory of one worker."""
        outline, test = self.plan.outline, self.plan.test_outline
        held = matrix_bytes(outline) + (matrix_bytes(test) if test else 0)
        working = max(analysis.memory_bytes() for analysis in self.analyses)
        return BASE_BYTES + held + 100 * len(outline.features) + working
