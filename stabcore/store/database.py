"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import math
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Double, create_engine, event, exc, func, make_url, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.sql.functions import FunctionElement

from stabcore.store.blobs import Blobs
from stabcore.store.disk import adjust_reserve
from stabcore.store.errors import SetupError, UnavailableError, unavailable

SQLITE_BUSY_SECONDS = 30
# Error messages must not quote what was being stored.
ENGINE = {"pool_size": 10, "max_overflow": 0, "pool_use_lifo": True, "hide_parameters": True}
# PostgreSQL's codes for a role without a right, and for one without any schema to create in.
NO_RIGHT = "42501", "3F000"
READ_ONLY = "25006"


class Database:
    def __init__(self, url: str) -> None:
        parsed = make_url(url)
        self._reserve: Path | None = None
        if parsed.get_backend_name() == "sqlite":
            self.engine = create_engine(
                url, connect_args={"timeout": SQLITE_BUSY_SECONDS}, **ENGINE
            )
            event.listen(self.engine, "connect", _set_up_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            self._reserve = Path(f"{parsed.database}-reserve")
        else:
            # Imported here, as the driver is slow to load.
            from stabcore.store.postgresql import create_postgresql_engine

            self.engine = create_postgresql_engine(parsed, **ENGINE)
        self._reading, self._writing, self._jotting = (
            sessionmaker(self.engine.execution_options(**options), expire_on_commit=False)
            for options in ({}, {"sync": "FULL"}, {"sync": "NORMAL"})
        )

    def reading(self) -> AbstractContextManager[Session]:
        """A transaction that only reads, and so waits for no writer."""
        return _transaction(self._reading)

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Session]:
        """A transaction that commits when the block ends without an error.

        One that is not `durable` spares SQLite the wait for the disk. A power cut may undo it.
        """
        if self._reserve is not None:
            adjust_reserve(self._reserve)
        return _transaction(self._writing if durable else self._jotting)

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(select(1))

    def migrate(self, blobs: Blobs) -> None:
        """Bring the tables and their blobs up to date. Processes that start together take turns."""
        # Imported here, as workers never migrate and Alembic is slow to load.
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        config.set_main_option("script_location", "stabcore.store:migrations")
        with self.writing() as session:
            _lift_time_limit(session)
            take_turns(session, "setup")
            config.attributes.update(connection=session.connection(), blobs=blobs)
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise SetupError(f"A newer Stabcore has changed the tables. {error}.") from error

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _transaction(sessions: sessionmaker[Session]) -> Iterator[Session]:
    try:
        with sessions.begin() as session:
            yield session
    except exc.TimeoutError as error:
        raise UnavailableError("database", error) from error
    except exc.DBAPIError as error:
        code = getattr(error.orig, "sqlstate", None)
        if code in NO_RIGHT:
            raise SetupError(
                f"PostgreSQL says: {str(error.orig).splitlines()[0]}. The role in "
                "STABCORE_DATABASE_URL must own the database and its tables. As an administrator, "
                "run ALTER DATABASE name OWNER TO role, or GRANT CREATE ON SCHEMA public TO role."
            ) from error
        is_lost = isinstance(error, exc.OperationalError) or error.connection_invalidated
        if is_lost or code == READ_ONLY:
            raise unavailable("database", error.orig or error) from error
        raise


def _lift_time_limit(session: Session) -> None:
    """A migration may take any time. Its connection is closed afterwards, and not used again."""
    connection = session.connection()
    if connection.dialect.name == "postgresql":
        driver: Any = connection.connection.driver_connection
        driver.answer_seconds = math.inf
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.detach()


def take_turns(session: Session, name: str) -> None:
    """Wait until no other writing transaction holds this name. SQLite's writers always do."""
    if session.connection().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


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
    for pragma in ("journal_mode = WAL", "fullfsync = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    if sync := connection.get_execution_options().get("sync"):
        connection.exec_driver_sql(f"PRAGMA synchronous = {sync}")
    # SQLite has no row locks, and a reader that turns writer fails instead of waiting.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if sync else "BEGIN")
