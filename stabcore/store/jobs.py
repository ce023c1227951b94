"""Jobs as users see them: submit, read, cancel, delete. `leases` is the workers' side.

Whatever changes a job's state locks its row first, so its changes happen one at a time.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from stabcore.store import folders, trash
from stabcore.store.database import Database, take_turns
from stabcore.store.errors import KeyReusedError
from stabcore.store.tables import (
    LOCAL_OWNER,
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


class Idempotency(NamedTuple):
    """The caller's name for a submission, and the hash of what it asked for."""

    key: str
    request_sha256: str


class Jobs:
    owner: str | None = None
    """Whose jobs these are. None, as workers have it, sees everyone's."""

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
        idempotency: Idempotency | None = None,
    ) -> JobRow:
        """Queue a job. `shard_seconds` holds each shard's estimated cost."""
        job = JobRow(
            id=new_id("job"),
            owner=self.owner or LOCAL_OWNER,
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
            take_turns(session.connection(), f"submissions of {job.owner}")
            if idempotency:
                if earlier := self._earlier(session, idempotency):
                    return earlier
                job.idempotency_key, job.request_sha256 = idempotency
            for used in sorted({dataset_id, test_dataset_id or dataset_id}):
                find(session, DatasetRow, used, self.owner, lock=True)
            session.add(job)
            session.execute(insert(ShardRow), shards)
        return job

    def earlier(self, idempotency: Idempotency) -> JobRow | None:
        """The job that this submission has made already, if any."""
        with self._database.reading() as session:
            return self._earlier(session, idempotency)

    def _earlier(self, session: Session, idempotency: Idempotency) -> JobRow | None:
        owner = self.owner or LOCAL_OWNER
        job = session.scalar(select(JobRow).filter_by(owner=owner, idempotency_key=idempotency.key))
        if job and job.request_sha256 != idempotency.request_sha256:
            raise KeyReusedError(f"This key made {job.id}, from another body. Use a new key.")
        return job

    def get(self, job_id: str) -> JobRow:
        with self._database.reading() as session:
            return find(session, JobRow, job_id, self.owner)

    def newest(self, limit: int, before: str | None = None) -> Sequence[JobRow]:
        with self._database.reading() as session:
            return session.scalars(newest_first(JobRow, self.owner, limit, before)).all()

    def cancel(self, job_id: str) -> JobRow:
        """Stop a job. One that is done stays as it is."""
        with self._database.writing() as session:
            job = find(session, JobRow, job_id, self.owner, lock=True)
            if not job.status.done:
                job.status = JobStatus.CANCELING
                wind_down(session, job)
        return job

    def delete(self, job_id: str) -> None:
        """Erase a job in any state. Its workers find their leases gone, and stop."""
        with self._database.writing() as session:
            session.delete(find(session, JobRow, job_id, self.owner, lock=True))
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
