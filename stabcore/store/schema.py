"""Creates the tables, and migrates those of an earlier release where that is allowed."""

import math
from typing import Any

from sqlalchemy import Connection, inspect, text

from stabcore.store.blobs import Blobs
from stabcore.store.database import Database, take_turns
from stabcore.store.errors import SetupError

REVISION = "0006"


def is_outdated(database: Database) -> bool:
    """Whether an earlier release made the tables. Raises SetupError if a later one did."""
    with database.reading() as session:
        return _revision(session.connection()) not in (None, REVISION)


def check_current(database: Database) -> None:
    if is_outdated(database):
        raise SetupError(
            "An earlier release of Stabcore made these tables. Take a backup, which is the only "
            "way back, stop that release's processes, and run `stabcore migrate`."
        )


def migrate(database: Database, blobs: Blobs) -> None:
    """Bring the tables and their blobs up to date. Processes that start together take turns."""
    with database.reading() as session:
        before = _revision(session.connection())
    if before == REVISION:
        return
    # Imported here, as Alembic is slow to load.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", "stabcore.store:migrations")
    with database.altering() as session:
        connection = session.connection()
        if connection.dialect.name == "postgresql":
            _lift_time_limit(connection.connection.driver_connection)
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.detach()
        take_turns(session, "setup")
        config.attributes.update(connection=connection, blobs=blobs)
        command.upgrade(config, REVISION)
    if before is not None:
        _rewrite_files(database)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found and found > REVISION:
        raise SetupError(f"A newer Stabcore has changed the tables, to revision {found}.")
    return found


def _rewrite_files(database: Database) -> None:
    """They still hold what the migration took out of the rows, and what was deleted before."""
    with database.spare() as driver:
        if database.engine.dialect.name == "sqlite":
            driver.execute("VACUUM")
        else:
            _lift_time_limit(driver)
            driver.autocommit = True
            driver.execute("VACUUM (FULL, ANALYZE) datasets, jobs, job_tags")
    database.clear_log()


def _lift_time_limit(driver: Any) -> None:
    """A migration may take any time."""
    driver.answer_seconds = math.inf
