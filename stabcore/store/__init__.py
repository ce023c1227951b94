"""Where data sets, jobs and results are kept: rows in SQL, arrays in a blob store.

Blobs are written before the row that points to them, and removed after it.
"""

from copy import copy
from typing import Self

from sqlalchemy import select

from stabcore.store.blobs import Blobs
from stabcore.store.database import Database, take_turns
from stabcore.store.datasets import Datasets
from stabcore.store.errors import SetupError
from stabcore.store.jobs import Jobs
from stabcore.store.keys import Keys
from stabcore.store.leases import Leases
from stabcore.store.outputs import Outputs
from stabcore.store.tables import DeploymentRow, new_id
from stabcore.store.trash import Trash
from stabcore.store.webhooks import Webhooks


class Store:
    """One process's access to everything stored. Safe across threads, but not across a fork."""

    def __init__(self, database_url: str, blob_url: str) -> None:
        self.database = Database(database_url)
        self.blobs = Blobs(blob_url)
        self.trash = Trash(self.database, self.blobs)
        self.datasets = Datasets(self.database, self.blobs)
        self.jobs = Jobs(self.database)
        self.keys = Keys(self.database)
        self.leases = Leases(self.database)
        self.outputs = Outputs(self.database, self.blobs)
        self.webhooks = Webhooks(self.database)

    def set_up(self) -> None:
        """Migrate, and pair a new database with its blob store."""
        self.database.migrate()
        if self._deployment() is None:
            deployment = DeploymentRow(id=new_id("dep"))
            self.blobs.put(f"deployments/{deployment.id}", b"stabcore-store/1")
            with self.database.writing() as session:
                take_turns(session, "setup")
                if session.scalar(select(DeploymentRow)) is None:
                    session.add(deployment)
        self.check()

    def check(self) -> None:
        """A worker with the wrong folder would fail every job that it touched."""
        deployment = self._deployment()
        if f"deployments/{deployment}" not in self.blobs.keys("deployments"):
            raise SetupError(
                f"The blob store lacks deployments/{deployment}, so it is not the one that this "
                "database was set up with. Check STABCORE_BLOB_URL, and that the folder is mounted."
            )

    def owned_by(self, owner: str) -> Self:
        """A view in which only this owner's data sets and jobs exist, and new ones are theirs."""
        view = copy(self)
        view.datasets, view.jobs = copy(self.datasets), copy(self.jobs)
        view.datasets.owner = view.jobs.owner = owner
        return view

    def _deployment(self) -> str | None:
        with self.database.reading() as session:
            return session.scalar(select(DeploymentRow.id))
