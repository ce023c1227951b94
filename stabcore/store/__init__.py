"""Where data sets, jobs and results are kept: rows in SQL, arrays in a blob store.

Blobs are written before the row that points to them, and removed after it.
"""

from copy import copy
from typing import Self

from stabcore.store import schema
from stabcore.store.blobs import Blobs
from stabcore.store.database import Database
from stabcore.store.datasets import Datasets
from stabcore.store.jobs import Jobs
from stabcore.store.keys import Keys
from stabcore.store.leases import Leases
from stabcore.store.outputs import Outputs
from stabcore.store.pairing import check_paired, pair
from stabcore.store.quotas import Quotas
from stabcore.store.sites import Sites
from stabcore.store.tasks import TaskBoard
from stabcore.store.trash import Trash
from stabcore.store.webhooks import Webhooks


class Store:
    """One process's access to everything stored. Safe across threads, but not across a fork."""

    def __init__(self, database_url: str, blob_url: str, quota: float | None = None) -> None:
        """`quota` is how many bytes each owner may store."""
        self.database = Database(database_url)
        self.blobs = Blobs(blob_url)
        self.trash = Trash(self.database, self.blobs)
        self.datasets = Datasets(self.database, self.blobs, quota)
        self.jobs = Jobs(self.database, self.blobs, quota)
        self.keys = Keys(self.database)
        self.leases = Leases(self.database)
        self.outputs = Outputs(self.database, self.blobs)
        self.quotas = Quotas(self.database, quota)
        self.sites = Sites(self.database, self.blobs, quota)
        self.tasks = TaskBoard(self.database, self.blobs)
        self.webhooks = Webhooks(self.database)

    def set_up(self) -> None:
        """Give a new database its tables and its blob store. Refuse tables of another release."""
        schema.check_current(self.database)
        self.migrate()

    def migrate(self) -> None:
        """Set up, and change an earlier release's tables. Only a backup can undo that."""
        self.blobs.make_private()
        schema.migrate(self.database, self.blobs)
        pair(self.database, self.blobs)
        check_paired(self.database, self.blobs)

    def owned_by(self, owner: str) -> Self:
        """A view in which only this owner's data sets and jobs exist, and new ones are theirs."""
        view = copy(self)
        view.datasets, view.jobs = copy(self.datasets), copy(self.jobs)
        view.datasets.owner = view.jobs.owner = owner
        return view
