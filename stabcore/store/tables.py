"""The tables. Every change here needs a migration in `migrations/versions`.

No column may hold anything about a sample: see `descriptions`.
"""

import hashlib
import secrets
import time
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    Enum,
    ForeignKey,
    Index,
    MetaData,
    Select,
    TypeDecorator,
    select,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from stabcore.base.resources import JobStatus
from stabcore.store.database import Clock
from stabcore.store.errors import NotFoundError

# Owns whatever is stored while the service has no keys.
LOCAL_OWNER = "local"


UNFINISHED = [status for status in JobStatus if not status.done]


class ShardState(StrEnum):
    BLOCKED = "blocked"
    """An earlier stage has yet to finish, or a task to be answered."""
    WAITING = "waiting"
    LEASED = "leased"
    DONE = "done"


class WebhookStatus(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


def new_id(prefix: str) -> str:
    """An id that cannot be guessed and sorts by age, so that it can order queues and pages."""
    return f"{prefix}_{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"


def searchable(text: str) -> str:
    """What stands in a row for a caller's text that rows are found by."""
    return hashlib.sha256(text.encode()).hexdigest()


def now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """Gives back the time zone that SQLite drops."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class Row(DeclarativeBase):
    # Constraints need names for a later migration to alter them.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        datetime: UtcDateTime,
        float: Double,
        dict[str, Any]: JSON(none_as_null=True),
        StrEnum: Enum(
            StrEnum, native_enum=False, length=16, values_callable=lambda e: [*map(str, e)]
        ),
    }


class ResourceRow(Row):
    """What belongs to an owner, and has an id that users see."""

    __abstract__ = True
    noun: ClassVar[str]

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str] = mapped_column(default=LOCAL_OWNER)
    created_at: Mapped[datetime] = mapped_column(default=now)


class KeyRow(ResourceRow):
    __tablename__ = "api_keys"
    noun = "key"

    sha256: Mapped[str]
    ending: Mapped[str]
    """The key's last characters, to tell an owner's keys apart."""
    revoked_at: Mapped[datetime | None]


class DatasetRow(ResourceRow):
    __tablename__ = "datasets"
    __table_args__ = (Index(None, "owner", "id"), Index(None, "owner", "stored_bytes"))
    noun = "data set"

    __allow_unmapped__ = True

    n_samples: Mapped[int]
    n_features: Mapped[int]
    n_missing: Mapped[int]
    sha256: Mapped[str]
    description_sha256: Mapped[str]
    outline_version: Mapped[int] = mapped_column(server_default="2")
    """The format of the outline's blob."""
    outline_sha256: Mapped[str | None]
    """Of the outline's blob. Null in rows from before blobs had hashes."""
    stored_bytes: Mapped[int] = mapped_column(BigInteger, nullable=True)
    test_dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"), index=True)

    # No columns: `Datasets` fills these in from the description's blob.
    name: str | None
    classes: dict[str, int]
    warnings: list[dict[str, Any]]
    reading: dict[str, Any] | None
    """How the uploaded file was understood."""
    profile: dict[str, Any] | None
    """The outcome, the assay and the roles. None if the data set is damaged."""
    upload: dict[str, Any] | None
    """Its options and its files. None if it was generated, or stored before 0.4."""


class JobRow(ResourceRow):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "owner", "id"),
        Index(None, "owner", "served_at"),
        Index(None, "owner", "stored_bytes"),
        Index(None, "status", "owner", "id"),
        Index(None, "owner", "idempotency_key", unique=True),
    )
    noun = "job"

    dataset_id: Mapped[str] = mapped_column(ForeignKey("datasets.id"), index=True)
    test_dataset_id: Mapped[str | None] = mapped_column(ForeignKey("datasets.id"), index=True)
    spec: Mapped[dict[str, Any]]
    tags_sha256: Mapped[str | None]
    """Of the tags' blob. Null for a job without tags."""
    idempotency_key: Mapped[str | None]
    """As `searchable` gives it."""
    request_sha256: Mapped[str | None]
    """Of the request that first used the idempotency key."""
    release: Mapped[str]
    """The code whose plan the shards follow."""
    n_shards: Mapped[int]
    seconds: Mapped[float]
    """Estimated CPU time."""
    memory_bytes: Mapped[int] = mapped_column(BigInteger)
    """Estimated peak of one worker."""
    served_at: Mapped[float] = mapped_column(default=Clock())
    """When it was queued, or last had a shard claimed or finished. By `database.Clock`."""
    status: Mapped[JobStatus] = mapped_column(default=JobStatus.QUEUED)
    progress: Mapped[float] = mapped_column(default=0.0)
    error: Mapped[dict[str, Any] | None]
    verdict: Mapped[dict[str, Any] | None]
    answer: Mapped[dict[str, Any] | None]
    answer_position: Mapped[int | None]
    """The shard that gave the answer, and holds the signature until the summary does."""
    result_sha256: Mapped[str | None]
    """Of the result's blob. Null in rows from before blobs had hashes."""
    stored_bytes: Mapped[int] = mapped_column(BigInteger, nullable=True)
    """What its finished shards and its answers take."""
    scratch_bytes: Mapped[int] = mapped_column(BigInteger, server_default="0")
    """The part of that which goes once the job has succeeded."""
    waiting: Mapped[dict[str, Any] | None]
    """While it waits: `open_tasks` by selector, `n_tasks`, and the `seconds` it waits for each."""
    answers_due: Mapped[float | None]
    """When it stops waiting. By `database.Clock`."""
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class TagRow(Row):
    """The index behind the filter by tag."""

    __tablename__ = "job_tags"
    __table_args__ = (Index(None, "tag", "job_id"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    tag: Mapped[str] = mapped_column(primary_key=True)
    """What `searchable` makes of `name:value`."""


class TaskRow(Row):
    """One training set for an outside selector."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "job_id", "number"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    """Random, so that neither it nor the order of the ids says anything about the task."""
    number: Mapped[int]
    """Its place among the plan's tasks."""
    selector: Mapped[str]
    answer_sha256: Mapped[str | None]


class WebhookRow(Row):
    __tablename__ = "webhooks"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    url: Mapped[str]
    secret: Mapped[str]
    """Erased once nothing is left to sign."""
    status: Mapped[WebhookStatus] = mapped_column(default=WebhookStatus.PENDING)
    attempts: Mapped[int] = mapped_column(default=0)
    last_error: Mapped[str | None]
    due: Mapped[float | None] = mapped_column(index=True)
    """The next attempt, by `database.Clock`. None until the job has ended, and after the last."""


class ShardRow(Row):
    """One leased unit of work. The summary is one too, at the position after the last shard."""

    __tablename__ = "shards"
    __table_args__ = (Index(None, "state", "job_id", "position"),)

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    share: Mapped[float]
    """What finishing it adds to the job's progress."""
    stage: Mapped[int] = mapped_column(server_default="0")
    """It is blocked until every shard of an earlier stage is done."""
    state: Mapped[ShardState] = mapped_column(default=ShardState.WAITING)
    attempt: Mapped[int] = mapped_column(default=0)
    """Counts the claims. Only the holder of the latest may write."""
    crashes: Mapped[int] = mapped_column(default=0)
    worker: Mapped[str | None]
    """The machine and process of the latest attempt, as `host:pid`."""
    lease_expires: Mapped[float | None]
    """By `database.Clock`."""
    crash_reason: Mapped[str | None]
    """Why this attempt ended, if its worker lived to say."""


class TrashRow(Row):
    """A folder of blobs that no row points to."""

    __tablename__ = "trash"

    id: Mapped[int] = mapped_column(primary_key=True)
    folder: Mapped[str]
    due: Mapped[float]
    """By `database.Clock`."""


class DeploymentRow(Row):
    """The one row whose id is also in the blob store, to show that the two belong together."""

    __tablename__ = "deployment"

    id: Mapped[str] = mapped_column(primary_key=True)


Resource = TypeVar("Resource", bound=ResourceRow)


def find(
    session: Session,
    table: type[Resource],
    row_id: str,
    owner: str | None = None,
    *,
    lock: bool = False,
) -> Resource:
    """The row with this id. With `lock`, nobody else can change or delete it until the commit."""
    # No id holds a NUL, and PostgreSQL would raise on one.
    row = None if "\0" in row_id else session.get(table, row_id, with_for_update=lock)
    return seen_by(owner, row, table, row_id)


def seen_by(
    owner: str | None, row: Resource | None, table: type[Resource], row_id: str
) -> Resource:
    """To an owner, another's row is as absent as one that never was."""
    if row is None or owner not in (None, row.owner):
        raise NotFoundError(table.noun, row_id)
    return row


def newest_first(
    table: type[Resource], owner: str | None, limit: int, before: str | None
) -> Select[Resource]:
    query = select(table).order_by(table.id.desc()).limit(limit)
    if owner is not None:
        query = query.where(table.owner == owner)
    return query if before is None else query.where(table.id < before)
