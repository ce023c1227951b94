"""Ties a database to its blob store. A worker with the wrong folder would fail every job."""

from sqlalchemy import select

from stabcore.store.blobs import Blobs
from stabcore.store.database import Database, take_turns
from stabcore.store.errors import SetupError
from stabcore.store.tables import DeploymentRow, new_id

FOLDER = "deployments"


def pair(database: Database, blobs: Blobs) -> None:
    """Mark the blob store as a new database's own."""
    if _deployment(database) is not None:
        return
    deployment = DeploymentRow(id=new_id("dep"))
    blobs.put(f"{FOLDER}/{deployment.id}", b"stabcore-store/1")
    with database.writing() as session:
        take_turns(session, "setup")
        if session.scalar(select(DeploymentRow)) is None:
            session.add(deployment)


def check_paired(database: Database, blobs: Blobs) -> None:
    check_marked(blobs, _deployment(database))


def check_marked(blobs: Blobs, deployment_id: str | None) -> None:
    mark = f"{FOLDER}/{deployment_id}"
    if mark not in blobs.keys(FOLDER):
        raise SetupError(
            f"The blob store lacks {mark}, so it is not the one that this database was set up "
            "with. Check STABCORE_BLOB_URL, and that the folder is mounted."
        )


def _deployment(database: Database) -> str | None:
    with database.reading() as session:
        return session.scalar(select(DeploymentRow.id))
