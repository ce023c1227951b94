"""Deleting blobs so that a crash leaves none behind.

The transaction that drops a row also notes its folder in the trash. The note goes only once the
folder has.
"""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from stabcore.store.blobs import Blobs
from stabcore.store.database import Clock, Database
from stabcore.store.errors import UnavailableError
from stabcore.store.tables import TrashRow

# Blobs whose row has not come after this long belong to a request that crashed.
UNCLAIMED_SECONDS = 24 * 3600


def discard(session: Session, folder: str, after_seconds: float = 0.0) -> None:
    session.add(TrashRow(folder=folder, due=Clock() + after_seconds))


def restore(session: Session, folder: str) -> None:
    session.execute(delete(TrashRow).where(TrashRow.folder == folder))


class Trash:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database, self._blobs = database, blobs

    def abandon(self, folders: Sequence[str]) -> None:
        """Free now what a failed request wrote. If that fails too, the notes remain.

        A commit can succeed and its answer get lost, so only a folder still in the trash goes.
        """
        noted = update(TrashRow).where(TrashRow.folder.in_(folders))
        with suppress(UnavailableError):
            with self._database.writing() as session:
                session.execute(noted.values(due=Clock()))
            self.empty()

    def empty(self) -> None:
        """Delete the folders that are due."""
        with self._database.reading() as session:
            due = session.scalars(select(TrashRow).where(TrashRow.due <= Clock())).all()
        for note in due:
            self._blobs.delete_folder(note.folder)
            # By folder too, as SQLite gives a deleted note's id to the next one.
            this_note = (TrashRow.id == note.id) & (TrashRow.folder == note.folder)
            with self._database.writing() as session:
                session.execute(delete(TrashRow).where(this_note))
