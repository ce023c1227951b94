"""How much each owner has stored: data sets, and what jobs have written."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stabcore.store.database import Database
from stabcore.store.errors import QuotaError
from stabcore.store.tables import DatasetRow, JobRow


def check_quota(session: Session, owner: str, quota: float | None, more: int = 0) -> None:
    if quota is None:
        return
    sums = (select(func.sum(t.stored_bytes)).where(t.owner == owner) for t in (DatasetRow, JobRow))
    stored = sum(int(session.scalar(query) or 0) for query in sums)
    if stored + more > quota:
        addition = f", and this would add {_size(more)}" if more else ""
        raise QuotaError(
            f"You have stored {_size(stored)}{addition}. The limit is {_size(quota)} "
            "(STABCORE_MAX_STORAGE_GB). Delete jobs or data sets."
        )


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:,.2f} MB"


class Quotas:
    def __init__(self, database: Database, quota: float | None) -> None:
        self._database, self._quota = database, quota

    def check(self, owner: str) -> None:
        with self._database.reading() as session:
            check_quota(session, owner, self._quota)
