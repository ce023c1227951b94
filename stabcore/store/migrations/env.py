"""Alembic's entry point. `Database.migrate` hands it an open transaction, and the blobs."""

from alembic import context

from stabcore.store.tables import Row

context.configure(connection=context.config.attributes["connection"], target_metadata=Row.metadata)
context.run_migrations()
