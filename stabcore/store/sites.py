"""A job's signatures for other sites. They are blobs in its folder, and go with it."""

from stabcore.base.signature import Signature
from stabcore.store import folders
from stabcore.store.blobs import Blobs
from stabcore.store.database import Database
from stabcore.store.errors import NotFoundError
from stabcore.store.quotas import check_quota
from stabcore.store.tables import JobRow

SIGNATURE = "signature.json"


class Sites:
    def __init__(self, database: Database, blobs: Blobs, quota: float | None) -> None:
        self._database, self._blobs, self._quota = database, blobs, quota

    def add(self, job: JobRow, name: str, signature: Signature) -> bool:
        """False if the name is taken. The job's row is locked, so that it cannot go meanwhile."""
        content = signature.model_dump_json().encode()
        with self._database.writing() as session:
            if not (row := session.get(JobRow, job.id, with_for_update=True)):
                raise NotFoundError(job.noun, job.id)
            if self._blobs.keys(folder := folders.site(job.id, name)):
                return False
            check_quota(session, row.owner, self._quota, len(content))
            row.stored_bytes += len(content)
            self._blobs.put(f"{folder}/{SIGNATURE}", content)
        return True

    def names(self, job: JobRow) -> list[str]:
        keys = self._blobs.keys(folders.sites(job.id))
        return sorted(bytes.fromhex(key.split("/")[-2]).decode() for key in keys)

    def get(self, job: JobRow, name: str) -> Signature:
        return Signature.model_validate_json(self._blobs.get(f"{self._of(job, name)}/{SIGNATURE}"))

    def delete(self, job: JobRow, name: str) -> None:
        with self._database.writing() as session:
            if row := session.get(JobRow, job.id, with_for_update=True):
                row.stored_bytes -= sum(self._blobs.sizes(folder := self._of(job, name)).values())
                self._blobs.delete_folder(folder)

    def _of(self, job: JobRow, name: str) -> str:
        if name not in self.names(job):
            raise NotFoundError("site", name)
        return folders.site(job.id, name)
