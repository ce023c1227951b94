"""Stored data sets: a row to list, an outline to plan jobs with, and the matrix."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from stabcore.base.model import Notice, listing
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Outline
from stabcore.planning.profile import profile_of
from stabcore.store import folders, trash
from stabcore.store.blobs import Blobs
from stabcore.store.database import Database, take_turns
from stabcore.store.descriptions import Descriptions, encoded, for_each
from stabcore.store.errors import DamagedError, InUseError, MissingError
from stabcore.store.matrices import matrix_bytes, read_dataset, write_matrix
from stabcore.store.outlines import VERSION, read_outline, write_outline
from stabcore.store.quotas import check_quota
from stabcore.store.tables import LOCAL_OWNER, DatasetRow, JobRow, find, new_id, newest_first
from stabcore.store.uploads import SentFile, Upload, read_files, write_files

DESCRIBED = "name", "classes", "warnings", "reading", "profile", "upload"


class Datasets:
    owner: str | None = None
    """Whose data sets these are. None, as workers have it, sees everyone's."""

    def __init__(self, database: Database, blobs: Blobs, quota: float | None = None) -> None:
        self._database, self._blobs, self._quota = database, blobs, quota
        # A data set never changes, and its id is never used again.
        self._outline = lru_cache(maxsize=4)(self._read_outline)
        self._descriptions, self._trash = Descriptions(blobs), trash.Trash(database, blobs)

    def add(
        self,
        dataset: Dataset,
        *,
        name: str | None = None,
        warnings: Sequence[Notice] = (),
        reading: dict[str, Any] | None = None,
        test: Dataset | None = None,
        upload: Upload | None = None,
    ) -> DatasetRow:
        """Store a data set, and the test set that its jobs use by default: both or neither."""
        row = _describe(dataset.outline, name, warnings, reading, upload)
        contents = {row: dataset}
        if test is not None:
            test_row = _describe(test.outline, name and f"{name} (test set)", (), None, None)
            row.test_dataset_id = test_row.id
            contents = {test_row: test, row: dataset}

        try:
            self._store(contents, {row: upload.files} if upload else {})
        except Exception:
            self._trash.abandon([folders.dataset(each.id) for each in contents])
            raise
        return row

    def _store(
        self, contents: dict[DatasetRow, Dataset], files: dict[DatasetRow, Sequence[SentFile]]
    ) -> None:
        owner, outlines, descriptions, size = self.owner or LOCAL_OWNER, {}, {}, 0
        for row, data in contents.items():
            outlines[row] = data.outline.model_dump_json().encode()
            descriptions[row] = encoded({name: getattr(row, name) for name in DESCRIBED})
            row.owner, row.stored_bytes = owner, matrix_bytes(data.values)
            row.stored_bytes += len(outlines[row]) + len(descriptions[row])
            row.stored_bytes += sum(each.size for each in files.get(row, ()))
            size += row.stored_bytes

        with self._database.writing() as session:
            check_quota(session, owner, self._quota, size)
            for row in contents:
                trash.discard(session, folders.dataset(row.id), trash.UNCLAIMED_SECONDS)
        for row, data in contents.items():
            row.outline_sha256 = write_outline(self._blobs, row.id, outlines[row])
            write_matrix(self._blobs, row.id, data.values)
            write_files(self._blobs, row.id, files.get(row, ()))
            folder = folders.dataset(row.id)
            row.description_sha256 = self._descriptions.write(folder, descriptions[row])
        with self._database.writing() as session:
            # Again, as another upload may have come in meanwhile.
            take_turns(session, f"uploads of {owner}")
            check_quota(session, owner, self._quota, size)
            for row in contents:
                session.add(row)
                trash.restore(session, folders.dataset(row.id))

    def get(self, dataset_id: str) -> DatasetRow:
        return self._described(self._row(dataset_id))

    def newest(self, limit: int, before: str | None = None) -> Sequence[DatasetRow]:
        with self._database.reading() as session:
            rows = session.scalars(newest_first(DatasetRow, self.owner, limit, before)).all()
        return for_each(self._described, rows)

    def outline(self, dataset_id: str) -> Outline:
        row = self._row(dataset_id)
        return self._outline(dataset_id, row.outline_version, row.outline_sha256)

    def load(self, dataset_id: str) -> Dataset:
        return read_dataset(self._blobs, dataset_id, self.outline(dataset_id))

    @contextmanager
    def files(self, row: DatasetRow) -> Iterator[list[SentFile]]:
        """Those that it keeps of its upload."""
        described = row.upload["files"] if row.upload else ()
        with self._unless_deleted(row.id), read_files(self._blobs, row.id, described) as files:
            yield files

    def delete(self, dataset_id: str) -> None:
        """Delete a data set, and the test set that came with it unless that is in use."""
        with self._database.writing() as session:
            row = find(session, DatasetRow, dataset_id, self.owner, lock=True)
            if users := _users(session, row.id):
                raise InUseError(f"The data set is used by {listing(users)}. Delete those first.")
            _drop(session, row)
            if row.test_dataset_id is not None:
                test = find(session, DatasetRow, row.test_dataset_id, lock=True)
                if not _users(session, test.id):
                    _drop(session, test)
        self.forget()
        self._database.clear_log()

    def forget(self) -> None:
        """Drop what this process remembers of data sets."""
        self._outline.cache_clear()
        self._descriptions.forget()

    def _row(self, dataset_id: str) -> DatasetRow:
        with self._database.reading() as session:
            return find(session, DatasetRow, dataset_id, self.owner)

    def _described(self, row: DatasetRow) -> DatasetRow:
        """A damaged description becomes a warning, so the data set can be listed and deleted."""
        try:
            fields = self._descriptions.read(folders.dataset(row.id), row.description_sha256)
        except DamagedError as error:
            notice = Notice(code="damaged_description", message=str(error)).model_dump()
            fields = {"classes": {}, "warnings": [notice]}
        vars(row).update(dict.fromkeys(DESCRIBED) | fields)
        return row

    def _read_outline(self, dataset_id: str, version: int, sha256: str | None) -> Outline:
        with self._unless_deleted(dataset_id):
            return read_outline(self._blobs, dataset_id, version, sha256)

    @contextmanager
    def _unless_deleted(self, dataset_id: str) -> Iterator[None]:
        try:
            yield
        except MissingError:
            self._row(dataset_id)  # Says so if it has just been deleted.
            raise


def _users(session: Session, dataset_id: str) -> list[str]:
    columns = JobRow.dataset_id, JobRow.test_dataset_id, DatasetRow.test_dataset_id
    queries = (select(column.class_.id).where(column == dataset_id) for column in columns)
    return sorted({user for query in queries for user in session.scalars(query)})


def _drop(session: Session, row: DatasetRow) -> None:
    session.delete(row)
    trash.discard(session, folders.dataset(row.id))


def _describe(
    outline: Outline,
    name: str | None,
    warnings: Sequence[Notice],
    reading: dict[str, Any] | None,
    upload: Upload | None,
) -> DatasetRow:
    row = DatasetRow(
        id=new_id("ds"),
        n_samples=len(outline.samples),
        n_features=len(outline.features),
        n_missing=outline.n_missing,
        sha256=outline.sha256,
        outline_version=VERSION,
        test_dataset_id=None,
    )
    # A file's name is anything that the client sent.
    row.name, row.reading = name and name.replace("\0", ""), reading
    row.classes, row.profile = outline.classes, profile_of(outline)
    row.upload = upload.described() if upload else None
    row.warnings = [notice.model_dump(mode="json") for notice in warnings]
    return row
