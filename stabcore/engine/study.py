"""A whole study without a service: the steps that the service spreads over its workers."""

from collections.abc import Callable
from dataclasses import dataclass, field

from threadpoolctl import threadpool_limits

from stabcore.analyses.archive import Archive, signature_in
from stabcore.analyses.base import ShardOutput
from stabcore.base.outside import Programs
from stabcore.base.results import Answer, Result, Verdict
from stabcore.base.signature import Signature
from stabcore.data.dataset import Dataset
from stabcore.engine.execution import Execution
from stabcore.engine.tasks import Tasks
from stabcore.kernels.arrays import Arrays
from stabcore.kernels.compiling import on_first_compilation
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec

# A shorter study is over before another process has started.
SECONDS_WORTH_SHARING = 3


@dataclass(frozen=True)
class Study:
    result: Result
    archive: Archive


@dataclass(frozen=True)
class FirstAnswer:
    """What a study knows before the rest. Its result will agree."""

    verdict: Verdict | None
    answer: Answer
    is_early: bool
    """False where it needed the comparison of selectors, so that the study is over."""
    _arrays: Arrays = field(repr=False)

    def signature_of(self, k: int | None = None) -> Signature | None:
        return signature_in(self._arrays, k)


def run_study(
    spec: StudySpec,
    data: Dataset,
    test: Dataset | None = None,
    *,
    external: Programs | None = None,
    workers: int = 1,
    progress: Callable[[float], object] = lambda share: None,
    on_answer: Callable[[FirstAnswer], object] = lambda first: None,
) -> Study:
    """`workers` is the number of processes, this one included; it changes no byte of the result.

    `external` runs the outside selectors. `progress` is told the share of their tasks that is done,
    and then that of the study. `on_answer` is called once, as soon as the answer is known.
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
        if output.answer:
            verdict = next(each.verdict for each in list(outputs.values()) if each.verdict)
            on_answer(FirstAnswer(verdict, output.answer, True, output.scratch))
        progress(sum(schedule.shards[each].seconds for each in list(outputs)) / total)

    def share_compilation() -> None:
        if workers > 1:
            from stabcore.engine.processes import compile_elsewhere

            compile_elsewhere(plan, data)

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
    if not any(output.answer for output in outputs.values()):
        on_answer(FirstAnswer(summary.result.verdict, summary.answer, False, summary.index))
    return Study(summary.result, Archive(data.outline, summary.index, lambda at: outputs[at].kept))
