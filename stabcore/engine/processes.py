"""Share a study's shards with other processes of this machine.

They are started, not forked, so this works alike on Linux, macOS and Windows. The data and the
shards' outputs pass through a temporary folder.
"""

import pickle
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import cloudpickle
from loky import get_reusable_executor
from threadpoolctl import threadpool_limits

from stabcore.analyses.base import ShardOutput
from stabcore.analyses.survey import Survey
from stabcore.base.temporary import temporary_folder
from stabcore.data.dataset import Dataset
from stabcore.engine.execution import Execution, Outputs
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.sampling.training import prepare
from stabcore.selection.rules import select

STUDY = "study"
# The processes stay this long for the next study, which then need not wait for them.
IDLE_SECONDS = 60


def run_shards(
    execution: Execution,
    data: tuple[Dataset, Dataset | None],
    n_others: int,
    outputs: Outputs,
    finished: Callable[[int, ShardOutput], None],
) -> None:
    """This process works too. The others join in once they have started."""
    pool = get_reusable_executor(n_others, timeout=IDLE_SECONDS)
    shards = execution.schedule.shards
    with temporary_folder() as folder, ThreadPoolExecutor(n_others) as threads:
        with (folder / STUDY).open("wb") as file:
            cloudpickle.dump((execution.plan, *data), file)
        ready = [pool.submit(_load, folder) for _ in range(n_others)]
        waiting: deque[int] = deque()

        def here(position: int) -> None:
            output = execution.run_shard(position, outputs)
            _write(folder, position, output)
            finished(position, output)

        def elsewhere(position: int) -> None:
            pool.submit(_run, folder, position).result()
            finished(position, _read(folder, position))

        def drain(run: Callable[[int], None], started: "Future[Any] | None" = None) -> None:
            try:
                while started and waiting and not started.done():
                    wait([started], timeout=0.02)
                while (position := _next(waiting)) is not None:
                    run(position)
            finally:
                waiting.clear()  # After an error or an interrupt, nobody takes another.

        for _, stage in groupby(range(len(shards)), lambda position: shards[position].stage):
            waiting.extend(stage)
            helping = [threads.submit(drain, elsewhere, started) for started in ready]
            try:
                drain(here)
            except BaseException:
                pool.shutdown(wait=False, kill_workers=True)
                raise
            for each in helping:
                each.result()


def compile_elsewhere(plan: Plan, data: Dataset) -> None:
    """Have another process compile the selectors from the last, while this one does from the first.

    They meet in the kernels' cache. Nothing waits for it, and any error comes up here as well.
    """
    get_reusable_executor(1, timeout=IDLE_SECONDS).submit(_select_backwards, plan, data)


def _select_backwards(plan: Plan, data: Dataset) -> None:
    replicate = plan.splits[0].replicates[0]
    view, _ = Survey(pattern=plan.patterns[0]).views(plan, data)
    training = prepare(Pipeline(plan.spec.steps, view, replicate.train), 0, replicate.key)
    with threadpool_limits(1):
        for selector in reversed(plan.selectors):
            select(selector, training, plan.samples.outcome.take(replicate.train))


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


@lru_cache(maxsize=1)
def _execution(folder: Path) -> Execution:
    threadpool_limits(1)
    with (folder / STUDY).open("rb") as file:
        return Execution(*pickle.load(file))


def _load(folder: Path) -> None:
    _execution(folder)


def _run(folder: Path, position: int) -> None:
    earlier = lru_cache(maxsize=256)(lambda each: _read(folder, each))
    _write(folder, position, _execution(folder).run_shard(position, earlier))


def _write(folder: Path, position: int, output: ShardOutput) -> None:
    with (folder / str(position)).open("wb") as file:
        pickle.dump(output, file, pickle.HIGHEST_PROTOCOL)


def _read(folder: Path, position: int) -> ShardOutput:
    with (folder / str(position)).open("rb") as file:
        output: ShardOutput = pickle.load(file)
    return output
