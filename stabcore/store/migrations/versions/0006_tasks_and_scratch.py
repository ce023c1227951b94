"""Add the tasks of outside selectors and a job's early answer, and count its scratch."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("answer", sa.JSON))
    op.add_column("jobs", sa.Column("answer_position", sa.Integer))
    op.add_column("jobs", sa.Column("waiting", sa.JSON))
    op.add_column("jobs", sa.Column("answers_due", sa.Double))
    op.add_column(
        "jobs", sa.Column("scratch_bytes", sa.BigInteger, nullable=False, server_default="0")
    )
    op.create_table(
        "tasks",
        sa.Column(
            "job_id", sa.String, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("selector", sa.String, nullable=False),
        sa.Column("answer_sha256", sa.String),
        sa.Index("ix_tasks_job_id_number", "job_id", "number"),
    )
