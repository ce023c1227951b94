"""Where data sets, jobs and results are kept: rows in SQL, arrays in a blob store.

Blobs are written before the row that points to them, and removed after it.
"""

from stabcore.store.blobs import Blobs
from stabcore.store.database import Database
from stabcore.store.datasets import Datasets
from stabcore.store.jobs import Jobs
from stabcore.store.leases import Leases
from stabcore.store.outputs import Outputs
from stabcore.store.trash import Trash


class Store:
    """One process's access to everything stored. Safe across threads, but not across a fork."""

    def __init__(self, database_url: str, blob_url: str) -> None:
        self.database = Database(database_url)
        self.blobs = Blobs(blob_url)
        self.trash = Trash(self.database, self.blobs)
        self.datasets = Datasets(self.database, self.blobs)
        self.jobs = Jobs(self.database)
        self.leases = Leases(self.database)
        self.outputs = Outputs(self.database, self.blobs)
