"""Tasks across an upgrade."""

import numpy as np
import pytest
from sqlalchemy import update

from benchmarks.harness.outside import T_TEST
from benchmarks.harness.studies import QUICK_STUDY
from stabcore.engine.schedule import Schedule
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.store.errors import NotFoundError
from stabcore.store.lifecycle import Workload
from stabcore.store.tables import JobRow
from worker.runner import Runner


@pytest.mark.parametrize("n_answered", [1, 7])
def test_answers_to_another_releases_tasks_are_asked_for_again(store, dataset, n_answered):
    spec = StudySpec(**QUICK_STUDY | {"selectors": [T_TEST], "forecast": None})
    workload = Workload.of(Schedule(make_plan(spec, dataset.outline)))
    job_id = store.jobs.add(workload, dataset_id=store.datasets.add(dataset).id).id
    worker = Runner(store, 60)

    def open_tasks():
        return store.tasks.listed(job_id, 99, None, None, False)

    old = open_tasks()
    assert (len(old), store.leases.claim(60)) == (7, None)
    for task in old[:n_answered]:
        store.tasks.answer(task, np.array([5]))
    with store.database.writing() as session:
        session.execute(update(JobRow).values(release="0.0.1+earlier"))
    store.tasks.renew(job_id, workload)
    worker.drain()
    assert store.jobs.get(job_id).waiting["open_tasks"] == {"t": 7}
    with pytest.raises(NotFoundError):
        store.tasks.answer(old[-1], np.array([5]))

    for task in open_tasks():
        store.tasks.answer(task, np.array([0, 1]))
    worker.drain()
    store.trash.empty()
    assert store.jobs.get(job_id).status == "succeeded"
    assert store.blobs.keys(f"jobs/{job_id}/scratch") == []
