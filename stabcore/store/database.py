"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import zlib
from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import Connection, Double, create_engine, event, func, make_url, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.sql.functions import FunctionElement

SQLITE_BUSY_SECONDS = 30


class Database:
    def __init__(self, url: str) -> None:
        if make_url(url).get_backend_name() == "sqlite":
            self.engine = create_engine(url, connect_args={"timeout": SQLITE_BUSY_SECONDS})
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
        else:
            self.engine = create_engine(url, pool_pre_ping=True)
        self._writer = self.engine.execution_options(writes=True)
        self._reading = sessionmaker(self.engine, expire_on_commit=False)
        self._writing = sessionmaker(self._writer, expire_on_commit=False)

    def reading(self) -> AbstractContextManager[Session]:
        """A transaction that only reads, and so waits for no writer."""
        return self._reading.begin()

    def writing(self) -> AbstractContextManager[Session]:
        """A transaction that commits when the block ends without an error."""
        return self._writing.begin()

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(select(1))

    def migrate(self) -> None:
        """Bring the tables up to date. Processes that start together take turns."""
        # Imported here, as workers never migrate and Alembic is slow to load.
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "stabcore.store:migrations")
        with self._writer.begin() as connection:
            take_turns(connection, "migration")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def close(self) -> None:
        self.engine.dispose()


def take_turns(connection: Connection, name: str) -> None:
    """Wait until no other writing transaction holds this name. SQLite's writers always do."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


class Clock(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - julianday('1970-01-01')) * 86400)"


@compiles(Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


def _set_up_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # `_begin_sqlite` starts transactions, not the driver.
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # SQLite has no row locks, and a reader that turns writer fails instead of waiting.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
