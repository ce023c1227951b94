"""Jobs as users see them: submit, read, cancel, delete. `leases` is the workers' side.

Whatever changes a job's state locks its row first, so its changes happen one at a time.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stabcore.base.resources import JobStatus
from stabcore.store import folders, trash
from stabcore.store.blobs import Blobs
from stabcore.store.database import Database, take_turns
from stabcore.store.descriptions import Descriptions, encoded
from stabcore.store.errors import KeyReusedError, MissingError, QueueFullError
from stabcore.store.lifecycle import Workload, lay_out, wind_down
from stabcore.store.quotas import check_quota
from stabcore.store.tables import (
    LOCAL_OWNER,
    UNFINISHED,
    DatasetRow,
    JobRow,
    TagRow,
    WebhookRow,
    find,
    new_id,
    newest_first,
    searchable,
)

log = logging.getLogger(__name__)

# A worker that was writing as its job was deleted has finished, or died, by then.
STRAGGLER_SECONDS = 3600


class Idempotency(NamedTuple):
    """The caller's name for a submission, and the hash of what it asked for."""

    key: str
    request_sha256: str


class Jobs:
    owner: str | None = None
    """Whose jobs these are. None, as workers have it, sees everyone's."""

    def __init__(self, database: Database, blobs: Blobs, quota: float | None = None) -> None:
        self._database, self._quota = database, quota
        self._descriptions, self._trash = Descriptions(blobs), trash.Trash(database, blobs)

    def add(
        self,
        workload: Workload,
        *,
        dataset_id: str,
        test_dataset_id: str | None = None,
        tags: Mapping[str, str] | None = None,
        webhook: Mapping[str, str] | None = None,
        idempotency: Idempotency | None = None,
        most_unfinished: int | None = None,
    ) -> JobRow:
        """Queue a job, or return the one that this submission has made already."""
        job = JobRow(
            id=new_id("job"),
            owner=self.owner or LOCAL_OWNER,
            dataset_id=dataset_id,
            test_dataset_id=test_dataset_id,
        )
        tags = dict(tags or {})
        with self._storing_tags(job, tags), self._database.writing() as session:
            take_turns(session, f"submissions of {job.owner}")
            if idempotency:
                if earlier := self._earlier(session, idempotency):
                    return earlier
                job.idempotency_key = searchable(idempotency.key)
                job.request_sha256 = idempotency.request_sha256
            if most_unfinished is not None:
                _check_queue(session, job.owner, most_unfinished)
            check_quota(session, job.owner, self._quota, workload.disk_bytes)
            for used in sorted({dataset_id, test_dataset_id or dataset_id}):
                find(session, DatasetRow, used, self.owner, lock=True)
            session.add(job)
            lay_out(session, job, workload)
            labels = {searchable(f"{name}:{value}") for name, value in tags.items()}
            session.add_all(TagRow(job_id=job.id, tag=label) for label in labels)
            if tags:
                trash.restore(session, folders.tags(job.id))
            if webhook:
                session.add(WebhookRow(job_id=job.id, **webhook))
        log.info("Queued a job.", extra={"job_id": job.id, "owner": job.owner})
        return job

    @contextmanager
    def _storing_tags(self, job: JobRow, tags: dict[str, str]) -> Iterator[None]:
        """They are deleted again unless the block takes their folder out of the trash."""
        if not tags:
            yield
            return
        folder = folders.tags(job.id)
        with self._database.writing() as session:
            trash.discard(session, folder, trash.UNCLAIMED_SECONDS)
        try:
            job.tags_sha256 = self._descriptions.write(folder, encoded(tags))
            yield
        finally:
            self._trash.abandon([folder])

    def tags(self, job: JobRow) -> dict[str, str]:
        if job.tags_sha256 is None:
            return {}
        try:
            return self._descriptions.read(folders.tags(job.id), job.tags_sha256)
        except MissingError:
            self.get(job.id)  # Says so if it has just been deleted.
            raise

    def earlier(self, idempotency: Idempotency) -> JobRow | None:
        """The job that this submission has made already, if any."""
        with self._database.reading() as session:
            return self._earlier(session, idempotency)

    def _earlier(self, session: Session, idempotency: Idempotency) -> JobRow | None:
        owner, key = self.owner or LOCAL_OWNER, searchable(idempotency.key)
        job = session.scalar(select(JobRow).filter_by(owner=owner, idempotency_key=key))
        if job and job.request_sha256 != idempotency.request_sha256:
            raise KeyReusedError(f"This key made {job.id}, from another body. Use a new key.")
        return job

    def get(self, job_id: str) -> JobRow:
        with self._database.reading() as session:
            return find(session, JobRow, job_id, self.owner)

    def get_many(self, job_ids: Collection[str]) -> dict[str, JobRow]:
        """Those of the jobs that exist, by id."""
        query = newest_first(JobRow, self.owner, len(job_ids), None)
        wanted = JobRow.id.in_([each for each in job_ids if "\0" not in each])
        with self._database.reading() as session:
            return {job.id: job for job in session.scalars(query.where(wanted))}

    def newest(
        self,
        limit: int,
        before: str | None = None,
        *,
        statuses: Collection[JobStatus] = (),
        tags: Collection[str] = (),
    ) -> Sequence[JobRow]:
        """Those with any of the statuses and all of the tags, which are given as `name:value`."""
        query = newest_first(JobRow, self.owner, limit, before)
        if statuses:
            query = query.where(JobRow.status.in_(statuses))
        for tag in map(searchable, tags):
            query = query.where(JobRow.id.in_(select(TagRow.job_id).filter_by(tag=tag)))
        with self._database.reading() as session:
            return session.scalars(query).all()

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
            for delay in (0, STRAGGLER_SECONDS):
                trash.discard(session, folders.job(job_id), delay)
            trash.discard(session, folders.tags(job_id))
        self._descriptions.forget()
        self._database.clear_log()
        log.info("Deleted a job.", extra={"job_id": job_id})


def _check_queue(session: Session, owner: str, limit: int) -> None:
    count = select(func.count()).where(JobRow.status.in_(UNFINISHED), JobRow.owner == owner)
    if session.execute(count).scalar_one() >= limit:
        raise QueueFullError(
            f"You have {limit:,} unfinished jobs, which is the limit. Wait for one, or cancel one."
        )
