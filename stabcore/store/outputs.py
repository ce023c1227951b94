"""What a job's shards and summary wrote.

Each attempt writes to folders of its own, and the shard's row says which attempt counts. So a
worker that has lost its lease cannot overwrite what readers see.
"""

from collections.abc import Callable
from dataclasses import astuple
from functools import cache, lru_cache

from pydantic_core import from_json
from sqlalchemy import select

from stabcore.analyses.base import ShardOutput
from stabcore.engine.execution import Summary
from stabcore.store import folders
from stabcore.store.blobs import Blobs
from stabcore.store.database import Database
from stabcore.store.errors import DamagedError, NotFoundError
from stabcore.store.leases import Lease, Saved
from stabcore.store.tables import JobRow, ShardRow, ShardState

ARRAYS = "arrays.npz"
RESULT = "result.v1.json"
# Shards whose table of contents a reader remembers.
OPEN_SHARDS = 512


class Outputs:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def save_shard(self, lease: Lease, output: ShardOutput) -> Saved:
        """Most shards keep nothing, and then nobody asks for what they kept."""
        kept_bytes = (
            self._blobs.put_arrays(f"{_kept(lease)}/{ARRAYS}", output.kept) if output.kept else 0
        )
        scratch_bytes = self._blobs.put_arrays(f"{_scratch(lease)}/{ARRAYS}", output.scratch)
        return Saved(kept_bytes, output.verdict, scratch_bytes=scratch_bytes, answer=output.answer)

    def save_summary(self, lease: Lease, summary: Summary) -> Saved:
        kept_bytes = self._blobs.put_arrays(f"{_kept(lease)}/{ARRAYS}", summary.index)
        content = summary.result.model_dump_json().encode()
        sha256 = self._blobs.put(f"{_kept(lease)}/{RESULT}", content)
        verdict = summary.result.verdict
        return Saved(kept_bytes + len(content), verdict, sha256, answer=summary.answer)

    def discard(self, lease: Lease) -> None:
        """Delete what an attempt wrote, unless it counts.

        It may: a commit can succeed and its answer get lost, and then the retry is refused.
        """
        with self._database.reading() as session:
            shard = session.get(ShardRow, (lease.job_id, lease.position))
        if shard and (shard.state, shard.attempt) == (ShardState.DONE, lease.attempt):
            return
        self._blobs.delete_folder(_kept(lease))
        self._blobs.delete_folder(_scratch(lease))

    def shards(self, job: JobRow) -> Callable[[int], ShardOutput]:
        """Lazy access, by position, to the outputs of the shards that are done.

        Once the job has succeeded, position `job.n_shards` keeps the summary's index.
        """
        finished = cache(lambda: self._finished(job))

        @lru_cache(maxsize=OPEN_SHARDS)
        def output(position: int) -> ShardOutput:
            lease = finished()[position]
            return ShardOutput(
                kept=self._blobs.arrays(f"{_kept(lease)}/{ARRAYS}"),
                scratch=self._blobs.arrays(f"{_scratch(lease)}/{ARRAYS}"),
            )

        return output

    def result_json(self, job: JobRow) -> bytes:
        """The result of a job that has succeeded, byte for byte as its worker wrote it."""
        key = f"{_kept(self._finished(job)[job.n_shards])}/{RESULT}"
        content = self._blobs.get(key, job.result_sha256)
        if job.result_sha256 is None:
            try:
                from_json(content)
            except ValueError as error:
                raise DamagedError(key) from error
        return content

    def _finished(self, job: JobRow) -> dict[int, Lease]:
        query = select(ShardRow.position, ShardRow.attempt).where(
            ShardRow.job_id == job.id, ShardRow.state == ShardState.DONE
        )
        with self._database.reading() as session:
            rows = session.execute(query).all()
        if not rows:
            raise NotFoundError(job.noun, job.id)
        return {position: Lease(job.id, position, attempt) for position, attempt in rows}


def _kept(lease: Lease) -> str:
    return folders.attempt(*astuple(lease))[0]


def _scratch(lease: Lease) -> str:
    return folders.attempt(*astuple(lease))[1]
