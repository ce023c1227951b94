"""What the whole deployment holds, in numbers for its operator."""

from dataclasses import dataclass
from typing import TypeVar

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from stabcore.base.resources import JobStatus
from stabcore.store.database import Clock, Database
from stabcore.store.tables import (
    UNFINISHED,
    DatasetRow,
    JobRow,
    ShardRow,
    ShardState,
    TrashRow,
    WebhookRow,
    WebhookStatus,
)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Census:
    jobs: dict[JobStatus, int]
    shards: dict[ShardState, int]
    webhooks: dict[WebhookStatus, int]
    datasets: int
    crashes: int
    """Of the shards that have yet to finish."""
    backlog_seconds: float
    """Estimated CPU time that the unfinished jobs still need."""
    longest_wait_seconds: float
    """Since an unfinished job last had a shard taken up or finished. Neither this nor the backlog
    counts a job that waits for its caller."""
    trash: int


def take_census(database: Database) -> Census:
    unfinished = JobRow.status.in_(UNFINISHED) & (JobRow.status != JobStatus.WAITING)
    pending = ShardState.WAITING, ShardState.LEASED
    is_pending = ShardRow.state.in_(pending)
    with database.reading() as session:
        jobs, webhooks = _count(session, JobRow.status), _count(session, WebhookRow.status)
        shards = _count(session, ShardRow.state, is_pending)
        datasets, crashes, backlog, longest_wait, trash = (
            session.execute(query).scalar() or 0
            for query in (
                select(func.count(DatasetRow.id)),
                select(func.sum(ShardRow.crashes)).where(is_pending),
                select(func.sum(JobRow.seconds * (1 - JobRow.progress))).where(unfinished),
                select(func.max(Clock() - JobRow.served_at)).where(unfinished),
                select(func.count(TrashRow.id)).where(TrashRow.due <= Clock()),
            )
        )
    return Census(
        jobs=dict.fromkeys(JobStatus, 0) | jobs,
        shards=dict.fromkeys(pending, 0) | shards,
        webhooks=dict.fromkeys(WebhookStatus, 0) | webhooks,
        datasets=int(datasets),
        crashes=int(crashes),
        backlog_seconds=backlog,
        longest_wait_seconds=longest_wait,
        trash=int(trash),
    )


def _count(
    session: Session, column: InstrumentedAttribute[Value], *conditions: ColumnElement[bool]
) -> dict[Value, int]:
    rows = session.execute(select(column, func.count()).where(*conditions).group_by(column))
    return {row[0]: row[1] for row in rows}
