"""Move what may name a sample from the rows to blobs. What must be searched becomes a hash."""

import sqlalchemy as sa
from alembic import context, op

from stabcore.store import folders
from stabcore.store.blobs import Blobs
from stabcore.store.descriptions import Descriptions, encoded
from stabcore.store.pairing import check_marked
from stabcore.store.tables import searchable

revision = "0005"
down_revision = "0004"

MOVED = "name", "classes", "warnings", "reading", "profile"

datasets = sa.table(
    "datasets",
    *map(sa.column, ("id", "name", "stored_bytes", "description_sha256")),
    *(sa.column(name, sa.JSON) for name in MOVED[1:]),
)
jobs = sa.table(
    "jobs", *map(sa.column, ("id", "idempotency_key", "tags_sha256")), sa.column("tags", sa.JSON)
)
job_tags = sa.table("job_tags", sa.column("job_id"), sa.column("tag"))


def upgrade() -> None:
    connection, blobs = op.get_bind(), context.config.attributes["blobs"]
    if deployment_id := connection.scalar(sa.text("SELECT id FROM deployment")):
        check_marked(blobs, deployment_id)
    _move_descriptions(connection, blobs)
    _move_tags(connection, blobs)


def _move_descriptions(connection: sa.Connection, blobs: Blobs) -> None:
    op.add_column("datasets", sa.Column("description_sha256", sa.String))
    for row in connection.execute(sa.select(datasets)).mappings().all():
        content = encoded({name: row[name] for name in MOVED})
        sha256 = Descriptions(blobs).write(folders.dataset(row["id"]), content)
        fields = {"description_sha256": sha256, "stored_bytes": row["stored_bytes"] + len(content)}
        connection.execute(datasets.update().where(datasets.c.id == row["id"]).values(fields))
    with op.batch_alter_table("datasets") as table:
        table.alter_column("description_sha256", nullable=False)
        for name in MOVED:
            table.drop_column(name)


def _move_tags(connection: sa.Connection, blobs: Blobs) -> None:
    op.add_column("jobs", sa.Column("tags_sha256", sa.String))
    connection.execute(job_tags.delete())
    for job in connection.execute(sa.select(jobs)).all():
        fields = {}
        if job.idempotency_key:
            fields["idempotency_key"] = searchable(job.idempotency_key)
        if job.tags:
            sha256 = Descriptions(blobs).write(folders.tags(job.id), encoded(job.tags))
            fields["tags_sha256"] = sha256
            hashes = {searchable(f"{name}:{value}") for name, value in job.tags.items()}
            connection.execute(job_tags.insert(), [{"job_id": job.id, "tag": h} for h in hashes])
        if fields:
            connection.execute(jobs.update().where(jobs.c.id == job.id).values(fields))
    with op.batch_alter_table("jobs") as table:
        table.drop_column("tags")
