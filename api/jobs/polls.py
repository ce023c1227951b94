"""Looks jobs up for many requests at a time."""

import asyncio

from fastapi.concurrency import run_in_threadpool

from stabcore.store.jobs import Jobs
from stabcore.store.tables import JobRow, seen_by


class Polls:
    """The requests that come during one query share the next, so a crowd costs little more.

    Nothing is cached: each answer comes from a query that began after its request.
    """

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._one_at_a_time = asyncio.Lock()
        self._wanted: set[str] = set()
        self._next: asyncio.Task[dict[str, JobRow]] | None = None

    async def get(self, job_id: str, owner: str) -> JobRow:
        self._wanted.add(job_id)
        self._next = self._next or asyncio.create_task(self._read())
        found = await asyncio.shield(self._next)
        return seen_by(owner, found.get(job_id), JobRow, job_id)

    async def _read(self) -> dict[str, JobRow]:
        async with self._one_at_a_time:
            wanted, self._wanted, self._next = self._wanted, set(), None
            return await run_in_threadpool(self._jobs.get_many, wanted)
