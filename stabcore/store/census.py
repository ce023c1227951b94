"""What the whole deployment holds, in numbers for its operator."""

from dataclasses import dataclass

from sqlalchemy import func, select

from stabcore.store.database import Clock, Database
from stabcore.store.tables import (
    UNFINISHED,
    DatasetRow,
    JobRow,
    JobStatus,
    ShardRow,
    ShardState,
    TrashRow,
    WebhookRow,
    WebhookStatus,
)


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
    """Since an unfinished job last had a shard taken up or finished."""
    trash: int


def take_census(database: Database) -> Census:
    unfinished = JobRow.status.in_(UNFINISHED)
    pending = ShardState.WAITING, ShardState.LEASED
    is_pending = ShardRow.state.in_(pending)
    with database.reading() as session:
        jobs, shards, webhooks = (
            dict(session.execute(query).all())
            for query in (
                select(JobRow.status, func.count()).group_by(JobRow.status),
                select(ShardRow.state, func.count()).where(is_pending).group_by(ShardRow.state),
                select(WebhookRow.status, func.count()).group_by(WebhookRow.status),
            )
        )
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
