"""From a job's row to the plan and the matrices that its shards need."""

import gc
from functools import partial

from pydantic import ValidationError

from stabcore.base.errors import InputError
from stabcore.base.memory import give_back_freed_memory
from stabcore.data.dataset import Dataset
from stabcore.engine.execution import Execution
from stabcore.engine.tasks import Tasks
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.store import Store
from stabcore.store.tables import JobRow


class JobLoader:
    """Keeps the last study, as the next shard is likely to need it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last: tuple[str, Execution] | None = None
        self._datasets: dict[str, Dataset] = {}

    def forget(self) -> None:
        """Give the memory back, and keep nothing of a data set that may since have been deleted."""
        self._last, self._datasets = None, {}
        self._store.datasets.forget()
        gc.collect()
        give_back_freed_memory()

    def load(self, job: JobRow) -> Execution:
        if self._last is not None and self._last[0] == job.id:
            return self._last[1]
        spec = spec_of(job)
        needed = {job.dataset_id, job.test_dataset_id or job.dataset_id}
        # Let go of the old matrices before loading new ones.
        self._last = None
        self._datasets = {key: self._datasets[key] for key in needed & self._datasets.keys()}
        for key in needed - self._datasets.keys():
            self._datasets[key] = self._store.datasets.load(key)

        data = self._datasets[job.dataset_id]
        test = self._datasets[job.test_dataset_id] if job.test_dataset_id else None
        plan = make_plan(spec, data.outline, test.outline if test else None)
        plan = Tasks(plan).answered(partial(self._store.tasks.answer_of, job.id))
        self._last = job.id, Execution(plan, data, test)
        return self._last[1]


def spec_of(job: JobRow) -> StudySpec:
    try:
        return StudySpec.model_validate(job.spec)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        message = f"This release of Stabcore no longer offers the study's `{field}`."
        raise InputError("withdrawn-setting", message) from error
