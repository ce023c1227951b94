"""The plan is final, and what only the values can tell is worked out once, in a run."""

import pytest

from benchmarks.harness.outside import PROGRAMS, T_TEST
from stabcore.analyses.associations.families import Family
from stabcore.analyses.base import Stage
from stabcore.base.errors import InputError
from stabcore.engine.execution import Execution
from stabcore.engine.study import run_study
from stabcore.intake.frames import take_data
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.analyses.test_designs import trial
from tests.making import dataset, draw, study

JOB = {"selectors": [{"method": "f_statistic"}], "resampling": {"repeats": 1}, "forecast": None}


def followed(seed):
    return take_data(trial(seed).iloc[:, :43], {"label": "class"}, None).dataset


def execution_of(data, test=None, **job):
    plan = make_plan(StudySpec(**JOB | job), data.outline, test and test.outline)
    return Execution(plan, data, test)


@pytest.fixture
def tested(monkeypatch):
    """The pattern of each family whose features are tested."""
    patterns, build = [], Family.__init__

    def counted(family, pattern, tests):
        patterns.append(pattern)
        build(family, pattern, tests)

    monkeypatch.setattr(Family, "__init__", counted)
    return patterns


def test_building_an_execution_tests_nothing_and_keeps_the_plan(tested):
    data, test = followed(0), followed(1)
    plan = make_plan(StudySpec(**JOB), data.outline, test.outline)
    execution = Execution(plan, data, test)
    assert not tested
    assert execution.plan is execution.schedule.plan is plan


def test_a_later_worker_reads_the_pattern_that_the_first_one_found(tested):
    data = followed(0)
    outputs = [execution_of(data).run_shard(0, None)]
    assert tested == ["level", "change"]
    later = execution_of(data)
    first_selection = later.schedule.shard_of["leading/full"]
    later.run_shard(first_selection, outputs.__getitem__)
    assert tested == ["level", "change"]
    assert later.run_shard(1, outputs.__getitem__).verdict.pattern == "change"


def test_only_a_job_with_a_test_set_or_a_choice_of_pattern_has_a_survey():
    plain, other = dataset(*draw()), dataset(*draw(seed=1))
    executions = (
        execution_of(plain),
        execution_of(followed(0), pattern="change"),
        execution_of(followed(0)),
        execution_of(plain, other),
    )
    surveys = [[s.stage for s in each.schedule.shards].count(Stage.SURVEY) for each in executions]
    assert surveys == [0, 0, 1, 1]


def test_a_test_set_of_nothing_but_copies_is_refused():
    values, labels = draw()
    with pytest.raises(InputError, match="Too few others are left"):
        study(dataset(values, labels), dataset(values[:20], labels[:20]))


def test_tasks_hold_the_change_and_do_not_each_test_the_features(tested):
    job = JOB | {"selectors": [T_TEST], "permutations": 2, "top_k": [10]}
    result = run_study(StudySpec(**job), followed(0), external=PROGRAMS).result
    assert sorted(result.recommendation.features) == sorted(
        study(followed(0), **JOB, top_k=[10], permutations=2).result.recommendation.features
    )
    # The tasks, the survey and the verdict, and then the second study's survey and verdict.
    assert tested.count("change") == 5
