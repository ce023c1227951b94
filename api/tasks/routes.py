from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import StreamingResponse

from api.dependencies import CurrentStore
from api.jobs.routes import NamedJob
from api.paging import Page
from api.problems import ApiError, problems
from api.results.routes import CSV
from api.tasks.schemas import TaskAnswer, TaskQuery, present_task
from stabcore.analyses.survey import pattern_of
from stabcore.base.question import Pattern
from stabcore.base.resources import JobStatus, Task
from stabcore.data.dataset import Dataset
from stabcore.data.scope import Scope
from stabcore.engine.schedule import Schedule
from stabcore.engine.tasks import Columns, Tasks
from stabcore.planning.plan import Plan, make_plan
from stabcore.store import Store
from stabcore.store.lifecycle import Workload
from stabcore.store.release import RELEASE, is_newer
from stabcore.store.tables import JobRow
from worker.loader import spec_of

REMEMBERED_JOBS = 10_000
_patterns: dict[str, Pattern] = {}

router = APIRouter(prefix="/jobs/{job_id}/tasks", tags=["tasks"], responses=problems(404, 409, 422))


def _plan(store: Store, job: JobRow) -> Plan:
    outline, test_id = store.datasets.outline, job.test_dataset_id
    return make_plan(spec_of(job), outline(job.dataset_id), outline(test_id) if test_id else None)


def _pattern(job_id: str, plan: Plan, data: Dataset) -> Pattern:
    """Choosing it may test every feature, and a job has hundreds of files."""
    if job_id not in _patterns:
        if len(_patterns) >= REMEMBERED_JOBS:
            _patterns.clear()
        _patterns[job_id] = pattern_of(plan, data)
    return _patterns[job_id]


def _job_with_tasks(job: NamedJob, store: CurrentStore) -> JobRow:
    if job.status in (JobStatus.FAILED, JobStatus.CANCELED):
        cause = job.error["message"] if job.error else "It was canceled."
        raise ApiError(409, f"job-{job.status}", f"The job takes no more answers. {cause}")
    if job.status is JobStatus.WAITING and job.release != RELEASE:
        if is_newer(job.release):
            raise ApiError(503, "unavailable", "This job needs a newer release. Try again.")
        store.tasks.renew(job.id, Workload.of(Schedule(_plan(store, job))))
        return store.jobs.get(job.id)
    return job


JobWithTasks = Annotated[JobRow, Depends(_job_with_tasks)]


@router.get("")
def list_tasks(
    query: Annotated[TaskQuery, Query()], job: JobWithTasks, store: CurrentStore
) -> Page[Task]:
    """The training sets that the job's outside selectors must run on, in random order.

    Some have a shuffled outcome, and nothing says which.
    """
    size = query.page_size
    rows = store.tasks.listed(job.id, size + 1, query.page_token, query.selector, query.answered)
    token = rows[size - 1].id if len(rows) > size else None
    return Page(items=list(map(present_task, rows[:size])), next_page_token=token)


@router.get("/{task_id}/data.csv", **CSV)
def download_task(task_id: str, job: JobWithTasks, store: CurrentStore) -> StreamingResponse:
    """A row a sample: `sample`, the outcome, and then the preprocessed features.

    The outcome is `label`, `response`, or `time` and `event`. The ids hold in this file alone.
    """
    task = store.tasks.get(job.id, task_id)
    if job.release != RELEASE:
        raise ApiError(409, "other-release", "Another release of Stabcore made this task.")
    plan, data = _plan(store, job), store.datasets.load(job.dataset_id)
    pieces = Tasks(plan).csv(task.number, data, _pattern(job.id, plan, data))
    headers = {"Content-Disposition": f'attachment; filename="{task.id}.csv"'}
    return StreamingResponse(pieces, headers=headers, media_type="text/csv")


@router.post("/{task_id}/answer", responses=problems(400, 415))
def answer_task(task_id: str, body: TaskAnswer, job: JobWithTasks, store: CurrentStore) -> Task:
    """Safe to repeat: the first answer stands. After the last one, the job is queued."""
    task = store.tasks.get(job.id, task_id)
    features = Scope.of(
        store.datasets.outline(job.dataset_id), None, job.spec.get("blocks")
    ).outline.features
    store.tasks.answer(task, Columns(features).of(body.features, task.selector))
    return Task(id=task.id, selector=task.selector, answered=True)
