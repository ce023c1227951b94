"""The tasks of outside selectors. Their job's shards are blocked until the last is answered."""

import hashlib
from collections.abc import Sequence

import numpy as np
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stabcore.base.model import listing
from stabcore.base.resources import JobStatus
from stabcore.kernels.arrays import Ints
from stabcore.store import folders, trash
from stabcore.store.blobs import Blobs
from stabcore.store.database import Clock, Database
from stabcore.store.errors import NotFoundError
from stabcore.store.lifecycle import Workload, end_job, last_attempt, lay_out, open_next_stage
from stabcore.store.release import RELEASE
from stabcore.store.tables import JobRow, ShardRow, TaskRow, find

COLUMN = "<i4"


class TaskBoard:
    """Its callers have checked whose job it is."""

    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def listed(
        self,
        job_id: str,
        limit: int,
        after: str | None,
        selector: str | None,
        answered: bool | None,
    ) -> Sequence[TaskRow]:
        query = select(TaskRow).where(TaskRow.job_id == job_id, TaskRow.id > (after or ""))
        if selector is not None:
            query = query.filter_by(selector=selector)
        if answered is not None:
            query = query.where(TaskRow.answer_sha256.is_not(None) == answered)
        with self._database.reading() as session:
            return session.scalars(query.order_by(TaskRow.id).limit(limit)).all()

    def get(self, job_id: str, task_id: str) -> TaskRow:
        with self._database.reading() as session:
            task = None if "\0" in task_id else session.get(TaskRow, (job_id, task_id))
        if task is None:
            raise NotFoundError("task", task_id)
        return task

    def answer(self, task: TaskRow, columns: Ints) -> None:
        """The first answer stands. The job's last one puts it on the queue."""
        if task.answer_sha256:
            return
        content = columns.astype(COLUMN).tobytes()
        sha256 = hashlib.sha256(content).hexdigest()
        # Named after its hash, so that another answer at the same moment cannot overwrite it.
        self._blobs.put(_key(task, sha256), content)
        with self._database.writing() as session:
            job = session.get(JobRow, task.job_id, with_for_update=True)
            current = session.get(TaskRow, (task.job_id, task.id))
            if job and current and not current.answer_sha256 and job.status is JobStatus.WAITING:
                current.answer_sha256 = sha256
                _count_answer(session, job, task.selector, len(content))
            elif not (job and current) or job.status.done:
                trash.discard(session, folders.answer(task.job_id, task.id))
        if current is None:
            raise NotFoundError("task", task.id)

    def answer_of(self, job_id: str, number: int) -> Ints:
        with self._database.reading() as session:
            task = session.scalar(select(TaskRow).filter_by(job_id=job_id, number=number))
        if task is None or task.answer_sha256 is None:
            raise NotFoundError("answered task for the job", job_id)
        content = self._blobs.get(_key(task, task.answer_sha256), task.answer_sha256)
        return np.frombuffer(content, COLUMN).astype(np.int64)

    def renew(self, job_id: str, workload: Workload) -> None:
        """Give a job that waits under another release's plan this release's tasks."""
        with self._database.writing() as session:
            job = find(session, JobRow, job_id, lock=True)
            if job.status is JobStatus.WAITING and job.release != RELEASE:
                attempt = last_attempt(session, job)
                session.execute(delete(ShardRow).filter_by(job_id=job.id))
                lay_out(session, job, workload, attempt)

    def expire(self) -> None:
        """Fail the jobs that have waited too long for an answer."""
        overdue = (JobRow.status == JobStatus.WAITING) & (JobRow.answers_due <= Clock())
        with self._database.reading() as session:
            job_ids = session.scalars(select(JobRow.id).where(overdue)).all()
        for job_id in job_ids:
            with self._database.writing() as session:
                query = select(JobRow).where(overdue, JobRow.id == job_id).with_for_update()
                if (job := session.scalar(query)) and job.waiting:
                    hours, left = job.waiting["seconds"] / 3600, job.waiting["open_tasks"]
                    message = (
                        f"No answer came for {hours:g} hours (`wait_hours`). "
                        f"{sum(left.values()):,} tasks of {listing(list(left))} were still open."
                    )
                    job.error = {"kind": "tasks-unanswered", "message": message}
                    end_job(session, job, JobStatus.FAILED)


def _key(task: TaskRow, sha256: str) -> str:
    return f"{folders.answer(task.job_id, task.id)}/{sha256}"


def _count_answer(session: Session, job: JobRow, selector: str, n_bytes: int) -> None:
    assert job.waiting
    job.stored_bytes, job.scratch_bytes = job.stored_bytes + n_bytes, job.scratch_bytes + n_bytes
    counts = job.waiting["open_tasks"].items()
    left = {name: n for name, count in counts if (n := count - (name == selector))}
    if left:
        job.answers_due = Clock() + job.waiting["seconds"]
        job.waiting = job.waiting | {"open_tasks": left}
    else:
        job.status, job.served_at = JobStatus.QUEUED, Clock()
        job.waiting = job.answers_due = None
        open_next_stage(session, job)
