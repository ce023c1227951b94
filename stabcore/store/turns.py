"""Which job a free worker serves next."""

from collections import Counter

from sqlalchemy import ColumnElement, Exists, exists, func, select
from sqlalchemy.orm import Session

from stabcore.base.resources import JobStatus
from stabcore.store.database import Clock
from stabcore.store.release import RELEASE
from stabcore.store.tables import UNFINISHED, JobRow, ShardRow, ShardState

# The express worker takes a job up to this size, while one many times larger holds a worker.
EXPRESS_SECONDS = 120
EXPRESS_BYTES = 1_500_000_000
TIMES_LARGER = 10


def next_job(session: Session, lease_seconds: float, express: bool = False) -> str | None:
    """Owners share the workers evenly, and each owner's jobs share that part.

    So the owner with the fewest workers goes first, and of equals the one who has waited longest.
    The same rule then picks among that owner's jobs.
    """
    query = select(JobRow.id, JobRow.owner, JobRow.served_at).where(
        JobRow.status.in_(UNFINISHED), _has_shard(ShardState.WAITING), may_serve(lease_seconds)
    )
    if express:
        running = select(func.max(JobRow.seconds)).join(ShardRow).filter_by(state=ShardState.LEASED)
        most = min(EXPRESS_SECONDS, (session.scalar(running) or 0) / TIMES_LARGER)
        query = query.where(JobRow.seconds < most, JobRow.memory_bytes <= EXPRESS_BYTES)
    waiting = session.execute(query).all()
    if len(waiting) < 2:
        return waiting[0].id if waiting else None

    leased = select(JobRow.id, JobRow.owner).join(ShardRow).filter_by(state=ShardState.LEASED)
    busy = session.execute(leased).all()
    by_owner, by_job = Counter(row.owner for row in busy), Counter(row.id for row in busy)
    last_served = select(func.max(JobRow.served_at))
    owner = min(
        {job.owner for job in waiting},
        key=lambda owner: (by_owner[owner], session.scalar(last_served.filter_by(owner=owner))),
    )
    jobs = (job for job in waiting if job.owner == owner)
    chosen: str = min(jobs, key=lambda job: (by_job[job.id], job.served_at, job.id)).id
    return chosen


def may_serve(lease_seconds: float) -> ColumnElement[bool]:
    """A job that has begun stays with its release for as long as such workers tend it.

    Otherwise, during an upgrade, old and new workers would keep restarting each other's jobs.
    """
    abandoned = ~_has_shard(ShardState.LEASED) & (JobRow.served_at <= Clock() - lease_seconds)
    return (JobRow.release == RELEASE) | (JobRow.status == JobStatus.QUEUED) | abandoned


def _has_shard(state: ShardState) -> Exists:
    return exists().where(ShardRow.job_id == JobRow.id, ShardRow.state == state)
