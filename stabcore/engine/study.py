"""A whole study without a service: the steps that the service spreads over its workers."""

from collections.abc import Callable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from stabcore.analyses.archive import Archive
from stabcore.analyses.base import ShardOutput
from stabcore.base.outside import Programs
from stabcore.base.results import Result
from stabcore.data.dataset import Dataset
from stabcore.engine.execution import Execution
from stabcore.engine.tasks import Tasks
from stabcore.kernels.compiling import on_first_compilation
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec

# A shorter study is over before another process has started.
SECONDS_WORTH_SHARING = 3


@dataclass(frozen=True)
class Study:
    result: Result
    archive: Archive


def run_study(
    spec: StudySpec,
    data: Dataset,
    test: Dataset | None = None,
    *,
    external: Programs | None = None,
    workers: int = 1,
    progress: Callable[[float], object] = lambda share: None,
) -> Study:
    """`workers` is the number of processes, this one included; it changes no byte of the result.

    `external` runs the outside selectors. `progress` is told the share of their tasks that is done,
    and then that of the study.
    """
    plan = make_plan(spec, data.outline, test.outline if test else None)
    if (tasks := Tasks(plan)).all:
        with threadpool_limits(1):
            plan = tasks.answered_here(data, external or {}, workers, progress)
    execution = Execution(plan, data, test)
    schedule = execution.schedule
    outputs: dict[int, ShardOutput] = {}

    def finished(position: int, output: ShardOutput) -> None:
        outputs[position] = output
        progress(sum(schedule.shards[each].seconds for each in list(outputs)) / total)

    def share_compilation() -> None:
        if workers > 1:
            from stabcore.engine.processes import compile_elsewhere

            compile_elsewhere(execution.plan, data)

    total = schedule.seconds
    # As in a worker: more threads would sum in another order, and change the last digits.
    with threadpool_limits(1):
        if workers > 1 and total > SECONDS_WORTH_SHARING:
            from stabcore.engine.processes import run_shards

            run_shards(execution, (data, test), workers - 1, outputs.__getitem__, finished)
        else:
            with on_first_compilation(share_compilation):
                for position in range(len(schedule.shards)):
                    finished(position, execution.run_shard(position, outputs.__getitem__))
        summary = execution.summarise(outputs.__getitem__)
    progress(1)
    return Study(summary.result, Archive(data.outline, summary.index, lambda at: outputs[at].kept))
