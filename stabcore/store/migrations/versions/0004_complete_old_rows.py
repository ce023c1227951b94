"""Record each outline's format, and fill in what version 0.1 did not store."""

import logging

import sqlalchemy as sa
from alembic import context, op

from stabcore.planning.profile import profile_of
from stabcore.store import folders, outlines
from stabcore.store.blobs import Blobs
from stabcore.store.errors import DamagedError
from stabcore.store.pairing import check_marked

revision = "0004"
down_revision = "0003"

log = logging.getLogger("stabcore.store.migrations")

datasets = sa.table(
    "datasets",
    *map(sa.column, ("id", "stored_bytes", "outline_version", "outline_sha256")),
    sa.column("profile", sa.JSON),
)
jobs = sa.table("jobs", sa.column("id"), sa.column("stored_bytes"))


def upgrade() -> None:
    version = sa.Column("outline_version", sa.Integer, nullable=False, server_default="2")
    op.add_column("datasets", version)

    connection, blobs = op.get_bind(), context.config.attributes["blobs"]
    # With the wrong blob store, every blob would seem to be missing.
    if deployment_id := connection.scalar(sa.text("SELECT id FROM deployment")):
        check_marked(blobs, deployment_id)

    without_profile = sa.select(datasets.c.id).where(datasets.c.profile.is_(None))
    for dataset_id in connection.scalars(without_profile).all():
        fields = _rewrite_outline(blobs, dataset_id)
        connection.execute(datasets.update().where(datasets.c.id == dataset_id).values(fields))

    for table, folder in ((datasets, folders.dataset), (jobs, folders.job)):
        unmeasured = sa.select(table.c.id).where(table.c.stored_bytes.is_(None))
        for row_id in connection.scalars(unmeasured).all():
            size = sum(blobs.sizes(folder(row_id)).values())
            connection.execute(table.update().where(table.c.id == row_id).values(stored_bytes=size))


def _rewrite_outline(blobs: Blobs, dataset_id: str) -> dict[str, object]:
    """The row's new fields. The old blob stays, in case the transaction is undone."""
    try:
        outline = outlines.read_outline(blobs, dataset_id, version=1, sha256=None)
    except DamagedError as error:
        log.warning("%s", error)
        return {"outline_version": 1}  # It opens again once its files are restored.
    sha256 = outlines.write_outline(blobs, dataset_id, outline.model_dump_json().encode())
    return {
        "outline_version": outlines.VERSION,
        "outline_sha256": sha256,
        "profile": profile_of(outline),
    }
