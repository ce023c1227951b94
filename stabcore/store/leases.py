"""The queue of shards, as workers see it.

A worker claims a shard for a while and renews the lease as it works. Each claim raises the
shard's attempt, and each write checks it, so a worker that wakes after its lease changes nothing.
"""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import ColumnElement, and_, delete, select, update
from sqlalchemy.orm import Session

from stabcore.base.resources import JobStatus
from stabcore.base.results import Answer, Verdict
from stabcore.store import folders, trash
from stabcore.store.database import Clock, Database
from stabcore.store.lifecycle import (
    Workload,
    end_job,
    has_shard,
    last_attempt,
    lay_out,
    open_next_stage,
    wind_down,
)
from stabcore.store.tables import JobRow, ShardRow, ShardState, now
from stabcore.store.turns import may_serve, next_job

log = logging.getLogger(__name__)

CRASH_LIMIT = 3
SILENT_CRASH = "its worker died or hung, as one does when memory runs out"


@dataclass(frozen=True)
class Lease:
    """One attempt at one shard."""

    job_id: str
    position: int
    attempt: int


@dataclass(frozen=True)
class Saved:
    """What an attempt has written. Only a summary has a result."""

    kept_bytes: int = 0
    verdict: Verdict | None = None
    result_sha256: str | None = None
    scratch_bytes: int = 0
    answer: Answer | None = None


NOTHING = Saved()


class LeaseLostError(Exception):
    """The shard is no longer this worker's: its lease expired, or its job has ended."""


class Leases:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count_waiting(self, limit: int) -> int:
        return self._count(ShardState.WAITING, limit)

    def is_any_held(self) -> bool:
        return bool(self._count(ShardState.LEASED, 1))

    def claim(self, seconds: float, *, express: bool = False) -> Lease | None:
        """Lease a shard of the job whose turn it is, if any waits."""
        while job_id := self._next_job(seconds, express):
            # Another worker may have been quicker. Then the next round finds another job.
            if lease := self.claim_in_job(job_id, seconds):
                return lease
        return None

    def claim_in_job(self, job_id: str, seconds: float) -> Lease | None:
        this_job = select(JobRow).where(JobRow.id == job_id, may_serve(seconds))
        waiting = select(ShardRow).filter_by(job_id=job_id, state=ShardState.WAITING)
        with self._database.writing(durable=False) as session:
            job = session.scalar(this_job.with_for_update())
            shard = session.scalar(waiting.order_by(ShardRow.position).limit(1))
            if job is None or shard is None:
                return None
            shard.state, shard.lease_expires = ShardState.LEASED, Clock() + seconds
            shard.attempt, shard.worker = shard.attempt + 1, f"{socket.gethostname()}:{os.getpid()}"
            job.served_at = Clock()
            if job.status is JobStatus.QUEUED:
                job.status, job.started_at = JobStatus.RUNNING, now()
            return Lease(job_id, shard.position, shard.attempt)

    def renew(self, lease: Lease, seconds: float) -> bool:
        """Extend the lease, and say whether the work is still wanted."""
        extend = update(ShardRow).where(_is_held(lease)).values(lease_expires=Clock() + seconds)
        with self._database.writing(durable=False) as session:
            held = session.connection().execute(extend).rowcount == 1
            status = session.scalar(select(JobRow.status).where(JobRow.id == lease.job_id))
        return held and status is JobStatus.RUNNING

    def finish(self, lease: Lease, saved: Saved = NOTHING) -> None:
        """Record that the shard's blobs are written. A stage's last shard opens the next."""
        with self._holding(lease) as (session, job, shard):
            shard.state, shard.lease_expires = ShardState.DONE, None
            job.progress, job.served_at = job.progress + shard.share, Clock()
            job.stored_bytes += saved.kept_bytes + saved.scratch_bytes
            job.scratch_bytes += saved.scratch_bytes
            if saved.verdict:
                job.verdict = saved.verdict.model_dump()
            if saved.answer:
                job.answer, job.answer_position = saved.answer.model_dump(), shard.position
            if job.status is JobStatus.CANCELING:
                wind_down(session, job)
            elif shard.position == job.n_shards:
                job.result_sha256 = saved.result_sha256
                end_job(session, job, JobStatus.SUCCEEDED)
            elif not has_shard(session, job, ShardState.WAITING, ShardState.LEASED):
                open_next_stage(session, job)

    def replan(self, lease: Lease, workload: Workload) -> None:
        """Start the job anew under this release's plan, and drop all that another's produced."""
        with self._holding(lease) as (session, job, shard):
            if job.status is JobStatus.CANCELING:
                _requeue(session, job, shard)
                return
            attempt = last_attempt(session, job)
            shards = select(ShardRow).filter_by(job_id=job.id)
            begun_states = ShardRow.state.in_([ShardState.LEASED, ShardState.DONE])
            for begun in session.scalars(shards.where(begun_states)).all():
                _discard_outputs(session, begun)
            session.execute(delete(ShardRow).filter_by(job_id=job.id))
            lay_out(session, job, workload, attempt)

    def release(self, lease: Lease) -> None:
        """Hand back a shard that did nothing wrong."""
        with self._holding(lease) as (session, job, shard):
            _requeue(session, job, shard)

    def fail(self, lease: Lease, kind: str, message: str) -> None:
        """End the job, for a cause that no retry would mend."""
        with self._holding(lease) as (session, job, _):
            _fail(session, job, kind, message)

    def report_crash(self, lease: Lease, reason: str, retry_seconds: float) -> None:
        """Let the lease run out soon, which gives a passing fault time to pass."""
        with self._holding(lease) as (_, _, shard):
            shard.crash_reason, shard.lease_expires = reason, Clock() + retry_seconds

    def expire(self) -> list[Lease]:
        """Requeue the shards whose lease has run out, or fail a job that keeps crashing."""
        overdue = (ShardRow.state == ShardState.LEASED) & (ShardRow.lease_expires <= Clock())
        with self._database.reading() as session:
            query = select(ShardRow.job_id, ShardRow.position, ShardRow.attempt).where(overdue)
            candidates = [Lease(*row) for row in session.execute(query)]
        expired = []
        for lease in candidates:
            try:
                with self._holding(lease, overdue) as (session, job, shard):
                    _count_crash(session, job, shard)
            except LeaseLostError:
                continue  # Renewed, finished or swept since it was listed.
            log.warning("A lease ran out.", extra=vars(lease) | {"worker": shard.worker})
            expired.append(lease)
        return expired

    def _count(self, state: ShardState, limit: int) -> int:
        shards = select(ShardRow.position).filter_by(state=state).limit(limit)
        with self._database.reading() as session:
            return len(session.execute(shards).all())

    def _next_job(self, seconds: float, express: bool) -> str | None:
        with self._database.reading() as session:
            return next_job(session, seconds, express)

    @contextmanager
    def _holding(
        self, lease: Lease, *conditions: ColumnElement[bool]
    ) -> Iterator[tuple[Session, JobRow, ShardRow]]:
        """A transaction in which the lease is certain to be the current one."""
        with self._database.writing() as session:
            job = session.get(JobRow, lease.job_id, with_for_update=True)
            query = select(ShardRow).where(_is_held(lease), *conditions).with_for_update()
            shard = session.scalar(query)
            if job is None or shard is None:
                raise LeaseLostError
            yield session, job, shard


def _discard_outputs(session: Session, shard: ShardRow) -> None:
    for folder in folders.attempt(shard.job_id, shard.position, shard.attempt):
        trash.discard(session, folder)


def _is_held(lease: Lease) -> ColumnElement[bool]:
    return and_(
        ShardRow.job_id == lease.job_id,
        ShardRow.position == lease.position,
        ShardRow.attempt == lease.attempt,
        ShardRow.state == ShardState.LEASED,
    )


def _requeue(session: Session, job: JobRow, shard: ShardRow) -> None:
    shard.state, shard.lease_expires, shard.crash_reason = ShardState.WAITING, None, None
    _discard_outputs(session, shard)
    if job.status is JobStatus.CANCELING:
        wind_down(session, job)


def _count_crash(session: Session, job: JobRow, shard: ShardRow) -> None:
    shard.crashes += 1
    if shard.crashes < CRASH_LIMIT:
        _requeue(session, job, shard)
        return
    part = "The summary" if shard.position == job.n_shards else f"Shard {shard.position}"
    reason = shard.crash_reason or SILENT_CRASH
    message = f"{part} crashed {CRASH_LIMIT} times. The last time, {reason}."
    _fail(session, job, "crashed", message)


def _fail(session: Session, job: JobRow, kind: str, message: str) -> None:
    if job.status is JobStatus.CANCELING:
        end_job(session, job, JobStatus.CANCELED)
    else:
        job.error = {"kind": kind, "message": message}
        end_job(session, job, JobStatus.FAILED)
