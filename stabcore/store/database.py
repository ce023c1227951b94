"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Double, create_engine, event, exc, func, make_url, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session, sessionmaker
from sqlalchemy.sql.functions import FunctionElement

from stabcore.store.disk import adjust_reserve
from stabcore.store.errors import SetupError, UnavailableError, unavailable
from stabcore.store.modes import make_sqlite_private

SQLITE_BUSY_SECONDS = 30
# Writers wait while the log is being cleared.
CLEARING_MILLISECONDS = 2000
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
            if parsed.database:
                make_sqlite_private(Path(parsed.database))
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
        writing = {"sync": "FULL"}
        self._reading, self._writing, self._jotting, self._altering = (
            sessionmaker(self.engine.execution_options(**options), expire_on_commit=False)
            for options in ({}, writing, {"sync": "NORMAL"}, writing | {"alters": True})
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

    def altering(self) -> AbstractContextManager[Session]:
        """A transaction in which tables may be rebuilt. Detach its connection, which is changed."""
        return _transaction(self._altering)

    def ping(self) -> None:
        with self.reading() as session:
            session.execute(select(1))

    def clear_log(self) -> None:
        """Drop what SQLite's log holds of deleted rows. PostgreSQL offers no such thing.

        A reader that stays, such as a backup, or a full disk leaves that to the next deletion.
        """
        if self.engine.dialect.name == "sqlite":
            with suppress(exc.TimeoutError, sqlite3.OperationalError), self.spare() as driver:
                driver.execute(f"PRAGMA busy_timeout = {CLEARING_MILLISECONDS}")
                driver.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def spare(self) -> Iterator[Any]:
        """A connection of the driver's own, outside any transaction, and closed afterwards."""
        connection = self.engine.raw_connection()
        driver = connection.driver_connection
        connection.detach()
        with closing(connection):
            yield driver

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
    for pragma in ("journal_mode=WAL", "fullfsync=ON", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    if sync := connection.get_execution_options().get("sync"):
        connection.exec_driver_sql(f"PRAGMA synchronous = {sync}")
    if connection.get_execution_options().get("alters"):
        # A table is rebuilt by dropping it, which must not take the rows that refer to it along.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    # SQLite has no row locks, and a reader that turns writer fails instead of waiting.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if sync else "BEGIN")
