"""An analysis reads what it and those that it needs have found, and nothing else."""

import inspect

import numpy as np
import pytest

from stabcore.analyses.base import Workspace
from stabcore.analyses.blocks import BlockAnalysis
from stabcore.analyses.cohorts import CohortAnalysis
from stabcore.analyses.forecast.analysis import ForecastAnalysis
from stabcore.analyses.projection import ProjectionAnalysis
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.engine.execution import Execution
from stabcore.engine.schedule import ANALYSES, Schedule
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.making import dataset, draw, study

DATA = dataset(*draw(n=48, signal=2.5), cohorts=["a", "b"] * 24)
JOB = {
    "selectors": [{"method": "f_statistic"}],
    "resampling": {"repeats": 1},
    "permutations": 1,
    "forecast": {},
}
PLAN = make_plan(StudySpec(**JOB), DATA.outline)


def test_each_analysis_comes_after_those_that_it_needs():
    assert all(set(each.needs) <= set(ANALYSES[:at]) for at, each in enumerate(ANALYSES))


@pytest.mark.parametrize(
    ("analysis", "words"),
    [
        (StabilityAnalysis, "The run 'associations' is not of this analysis"),
        (CohortAnalysis, "needs StabilityAnalysis"),
        (ProjectionAnalysis, "needs SignatureAnalysis"),
    ],
)
def test_what_an_analysis_does_not_need_cannot_be_read(analysis, words, monkeypatch):
    monkeypatch.setattr(analysis, "needs", ())
    with pytest.raises(LookupError, match=words):
        study(DATA, **JOB)


def test_a_run_gives_none_of_the_scratch_of_the_others_in_its_shard(monkeypatch):
    for limit in ("SHARD_SECONDS", "LAST_SECONDS"):
        monkeypatch.setattr(f"stabcore.engine.schedule.{limit}", np.inf)
    execution, outputs = Execution(PLAN, DATA), []
    shard_of = execution.schedule.shard_of
    assert shard_of["forecast/0"] == shard_of["replicate/0"]
    for position in range(1 + shard_of["forecast/0"]):
        outputs.append(execution.run_shard(position, outputs.__getitem__))
    work = execution.workspace(ForecastAnalysis, outputs.__getitem__)
    assert list(work.output_of("forecast/0").scratch) == ["dice"]
    with pytest.raises(LookupError, match="replicate/0"):
        work.output_of("replicate/0")
    with pytest.raises(LookupError, match="BlockAnalysis"):
        work.record_of(BlockAnalysis)


def test_only_the_code_of_its_own_analysis_opens_a_runs_arrays(monkeypatch):
    output_of, schedule, opened = Workspace.output_of, Schedule(PLAN), set()

    def watched(work, run):
        owner = schedule.analysis_of(work.runs[run]).__module__.removesuffix(".analysis")
        assert inspect.currentframe().f_back.f_globals["__name__"].startswith(owner)
        opened.add(owner.rpartition(".")[2])
        return output_of(work, run)

    monkeypatch.setattr(Workspace, "output_of", watched)
    study(DATA, **JOB)
    assert opened == {"associations", "stability", "cohorts", "signature", "lists", "forecast"}
