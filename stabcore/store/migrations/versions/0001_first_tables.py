"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "datasets",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("created_at", moment, nullable=False),
        sa.Column("name", sa.String),
        sa.Column("n_samples", sa.Integer, nullable=False),
        sa.Column("n_features", sa.Integer, nullable=False),
        sa.Column("n_missing", sa.Integer, nullable=False),
        sa.Column("classes", sa.JSON, nullable=False),
        sa.Column("warnings", sa.JSON, nullable=False),
        sa.Column("reading", sa.JSON),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("test_dataset_id", sa.String, sa.ForeignKey("datasets.id"), index=True),
        sa.Index("ix_datasets_owner_id", "owner", "id"),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("created_at", moment, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("ending", sa.String, nullable=False),
        sa.Column("revoked_at", moment),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False),
        sa.Column("created_at", moment, nullable=False),
        sa.Column(
            "dataset_id", sa.String, sa.ForeignKey("datasets.id"), nullable=False, index=True
        ),
        sa.Column("test_dataset_id", sa.String, sa.ForeignKey("datasets.id"), index=True),
        sa.Column("spec", sa.JSON, nullable=False),
        sa.Column("tags", sa.JSON, nullable=False),
        sa.Column("idempotency_key", sa.String),
        sa.Column("request_sha256", sa.String),
        sa.Column("release", sa.String, nullable=False),
        sa.Column("n_shards", sa.Integer, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("memory_bytes", sa.BigInteger, nullable=False),
        sa.Column("served_at", sa.Double, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("error", sa.JSON),
        sa.Column("started_at", moment),
        sa.Column("finished_at", moment),
        sa.Index("ix_jobs_owner_id", "owner", "id"),
        sa.Index("ix_jobs_owner_served_at", "owner", "served_at"),
        sa.Index("ix_jobs_status_owner_id", "status", "owner", "id"),
        sa.Index("ix_jobs_owner_idempotency_key", "owner", "idempotency_key", unique=True),
    )
    op.create_table(
        "job_tags",
        _job_id(),
        sa.Column("tag", sa.String, primary_key=True),
        sa.Index("ix_job_tags_tag_job_id", "tag", "job_id"),
    )
    op.create_table(
        "webhooks",
        _job_id(),
        sa.Column("url", sa.String, nullable=False),
        sa.Column("secret", sa.String, nullable=False),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("last_error", sa.String),
        sa.Column("due", sa.Double, index=True),
    )
    op.create_table(
        "shards",
        _job_id(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("share", sa.Double, nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("worker", sa.String),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("lease_expires", sa.Double),
        sa.Column("crash_reason", sa.String),
        sa.Index("ix_shards_state_job_id_position", "state", "job_id", "position"),
    )
    op.create_table(
        "trash",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("folder", sa.String, nullable=False),
        sa.Column("due", sa.Double, nullable=False),
    )
    op.create_table("deployment", sa.Column("id", sa.String, primary_key=True))


def _job_id() -> sa.Column[str]:
    job = sa.ForeignKey("jobs.id", ondelete="CASCADE")
    return sa.Column("job_id", sa.String, job, primary_key=True)
