"""Jobs as users see them: submit, read, cancel, delete. `leases` is the workers' side.

Whatever changes a job's state locks its row first, so its changes happen one at a time.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from stabcore.store import folders, trash
from stabcore.store.database import Database
from stabcore.store.tables import (
    DatasetRow,
    JobRow,
    JobStatus,
    ShardRow,
    ShardState,
    find,
    new_id,
    newest_first,
    now,
)

# The part of the progress bar that is left for the summary.
SUMMARY_SHARE = 0.05


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        *,
        dataset_id: str,
        spec: dict[str, Any],
        shard_seconds: Sequence[float],
        test_dataset_id: str | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> JobRow:
        """Queue a job. `shard_seconds` holds each shard's estimated cost."""
        job = JobRow(
            id=new_id("job"),
            dataset_id=dataset_id,
            test_dataset_id=test_dataset_id,
            spec=spec,
            tags=dict(tags or {}),
            n_shards=len(shard_seconds),
        )
        share_per_second = (1 - SUMMARY_SHARE) / (sum(shard_seconds) or 1)
        shards = [
            {"job_id": job.id, "position": position, "share": seconds * share_per_second}
            for position, seconds in enumerate(shard_seconds)
        ]
        with self._database.writing() as session:
            for used in sorted({dataset_id, test_dataset_id or dataset_id}):
                find(session, DatasetRow, used, lock=True)
            session.add(job)
            session.execute(insert(ShardRow), shards)
        return job

    def get(self, job_id: str) -> JobRow:
        with self._database.reading() as session:
            return find(session, JobRow, job_id)

    def newest(self, limit: int, before: str | None = None) -> Sequence[JobRow]:
        with self._database.reading() as session:
            return session.scalars(newest_first(JobRow, limit, before)).all()

    def cancel(self, job_id: str) -> JobRow:
        """Stop a job. One that is done stays as it is."""
        with self._database.writing() as session:
            job = find(session, JobRow, job_id, lock=True)
            if not job.status.done:
                job.status = JobStatus.CANCELING
                wind_down(session, job)
        return job

    def delete(self, job_id: str) -> None:
        """Erase a job in any state. Its workers find their leases gone, and stop."""
        with self._database.writing() as session:
            session.delete(find(session, JobRow, job_id, lock=True))
            trash.discard(session, folders.job(job_id))


def has_shard(session: Session, job: JobRow, *states: ShardState) -> bool:
    query = select(ShardRow.position).where(ShardRow.job_id == job.id, ShardRow.state.in_(states))
    return session.scalar(query.limit(1)) is not None


def wind_down(session: Session, job: JobRow) -> None:
    """Take a canceling job's shards off the queue, and end it if no worker holds one."""
    waiting = (ShardRow.job_id == job.id) & (ShardRow.state == ShardState.WAITING)
    session.execute(delete(ShardRow).where(waiting))
    if not has_shard(session, job, ShardState.LEASED):
        end_job(session, job, JobStatus.CANCELED)


def end_job(session: Session, job: JobRow, status: JobStatus) -> None:
    """The one way into a final state."""
    job.status, job.finished_at = status, now()
    if status is JobStatus.SUCCEEDED:
        job.progress = 1.0
        trash.discard(session, folders.scratch(job.id))
    else:
        session.execute(delete(ShardRow).where(ShardRow.job_id == job.id))
        trash.discard(session, folders.job(job.id))
