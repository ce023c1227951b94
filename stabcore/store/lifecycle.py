"""The steps of a job's life, from its plan to its end. Each needs the job's row locked."""

import logging
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from stabcore.base.resources import JobStatus
from stabcore.engine.schedule import Schedule
from stabcore.engine.tasks import Tasks
from stabcore.store import folders, trash, webhooks
from stabcore.store.database import Clock
from stabcore.store.release import RELEASE
from stabcore.store.tables import (
    JobRow,
    ShardRow,
    ShardState,
    TaskRow,
    now,
)

log = logging.getLogger(__name__)

# The part of the progress bar that is left for the summary.
SUMMARY_SHARE = 0.05


@dataclass(frozen=True)
class Workload:
    """What the queue needs to know of a plan. Times and memory are estimates."""

    spec: dict[str, Any]
    shard_seconds: Sequence[float]
    seconds: float
    memory_bytes: int
    stages: Mapping[int, int]
    """The stage of each shard that is not in the first, by its position."""
    disk_bytes: int
    tasks: Sequence[str]
    """The outside selector of each task, by its number."""
    wait_seconds: float
    """For the next answer."""

    @classmethod
    def of(cls, schedule: Schedule) -> Self:
        outside = [task.selector for task in Tasks(schedule.plan).all]
        return cls(
            spec=schedule.plan.spec.model_dump(mode="json"),
            shard_seconds=[shard.seconds for shard in schedule.shards],
            stages={at: each.stage for at, each in enumerate(schedule.shards) if each.stage},
            seconds=schedule.seconds,
            memory_bytes=schedule.memory_bytes,
            disk_bytes=schedule.disk_bytes,
            tasks=[selector.name for selector in outside],
            wait_seconds=3600 * max((selector.wait_hours for selector in outside), default=0),
        )


def lay_out(session: Session, job: JobRow, workload: Workload, attempt: int = 0) -> None:
    """Put a job's shards on the queue, under this release's plan."""
    job.spec, job.release, job.progress = workload.spec, RELEASE, 0.0
    job.verdict = job.answer = job.answer_position = None
    job.seconds, job.memory_bytes = workload.seconds, workload.memory_bytes
    job.n_shards, job.stored_bytes, job.scratch_bytes = len(workload.shard_seconds), 0, 0
    share_per_second = (1 - SUMMARY_SHARE) / (sum(workload.shard_seconds) or 1)
    shards = [
        {
            "job_id": job.id,
            "position": at,
            "share": seconds * share_per_second,
            "attempt": attempt,
            "stage": workload.stages.get(at, 0),
            "state": ShardState.BLOCKED,
        }
        for at, seconds in enumerate(workload.shard_seconds)
    ]
    session.execute(insert(ShardRow), shards)
    if workload.tasks:
        _offer_tasks(session, job, workload)
    else:
        open_next_stage(session, job)


def _offer_tasks(session: Session, job: JobRow, workload: Workload) -> None:
    """In place of any that another release's plan had."""
    earlier = select(TaskRow.id).where(TaskRow.job_id == job.id, TaskRow.answer_sha256.is_not(None))
    for task_id in session.scalars(earlier).all():
        trash.discard(session, folders.answer(job.id, task_id))
    session.execute(delete(TaskRow).filter_by(job_id=job.id))
    tasks = [
        {"job_id": job.id, "id": f"task_{secrets.token_hex(12)}", "number": at, "selector": name}
        for at, name in enumerate(workload.tasks)
    ]
    session.execute(insert(TaskRow), tasks)
    counts = {"open_tasks": Counter(workload.tasks), "n_tasks": len(tasks)}
    job.status, job.waiting = JobStatus.WAITING, counts | {"seconds": workload.wait_seconds}
    job.answers_due = session.execute(select(Clock())).scalar_one() + workload.wait_seconds


def open_next_stage(session: Session, job: JobRow) -> None:
    """After the last stage comes the summary."""
    blocked = (ShardRow.job_id == job.id) & (ShardRow.state == ShardState.BLOCKED)
    stage = session.scalar(select(func.min(ShardRow.stage)).where(blocked))
    if stage is None:
        summary = ShardRow(job_id=job.id, position=job.n_shards, share=SUMMARY_SHARE)
        summary.attempt = last_attempt(session, job)
        session.add(summary)
    else:
        opened = update(ShardRow).where(blocked, ShardRow.stage == stage)
        session.execute(opened.values(state=ShardState.WAITING))


def last_attempt(session: Session, job: JobRow) -> int:
    """New rows count on from here, so that no lease or blob of an earlier plan can match them."""
    query = select(func.max(ShardRow.attempt)).filter_by(job_id=job.id)
    return session.execute(query).scalar_one()


def has_shard(session: Session, job: JobRow, *states: ShardState) -> bool:
    query = select(ShardRow.position).where(ShardRow.job_id == job.id, ShardRow.state.in_(states))
    return session.scalar(query.limit(1)) is not None


def wind_down(session: Session, job: JobRow) -> None:
    """Take a canceling job's shards off the queue, and end it if no worker holds one."""
    not_begun = ShardRow.state.in_([ShardState.WAITING, ShardState.BLOCKED])
    session.execute(delete(ShardRow).where(ShardRow.job_id == job.id, not_begun))
    if not has_shard(session, job, ShardState.LEASED):
        end_job(session, job, JobStatus.CANCELED)


def end_job(session: Session, job: JobRow, status: JobStatus) -> None:
    """The one way into a final state."""
    job.status, job.finished_at = status, now()
    job.stored_bytes -= job.scratch_bytes
    job.scratch_bytes, job.waiting, job.answers_due = 0, None, None
    webhooks.make_due(session, job.id)
    log.info("Ending a job.", extra={"job_id": job.id, "status": status})
    if status is JobStatus.SUCCEEDED:
        job.progress = 1.0
        trash.discard(session, folders.scratch(job.id))
    else:
        job.stored_bytes = 0
        session.execute(delete(TaskRow).where(TaskRow.job_id == job.id))
        session.execute(delete(ShardRow).where(ShardRow.job_id == job.id))
        trash.discard(session, folders.job(job.id))
