"""Connections and transactions, and all that differs between SQLite and PostgreSQL."""

import fcntl
import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import MappingProxyType

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url
from sqlalchemy.engine.interfaces import DBAPIConnection

from knuckleid.errors import SetupError, UnavailableError
from knuckleid.storage.files import descriptor_of

_SQLITE_SESSION = (
    "PRAGMA busy_timeout = 30000",
    "PRAGMA foreign_keys = ON",
    "PRAGMA secure_delete = ON",
    "PRAGMA temp_store = MEMORY",
    # A backstop. The worker checkpoints every second, which spares requests that wait.
    "PRAGMA wal_autocheckpoint = 10000",
)
# Without these, a request waits a quarter of an hour for a PostgreSQL host that has vanished.
_PATIENCE = MappingProxyType(
    {
        "connect_timeout": "5",
        "keepalives_idle": "5",
        "keepalives_interval": "2",
        "tcp_user_timeout": "15000",
    }
)
_TRY_AGAIN = "The database could not serve the request. Try again."
# Connections that a process keeps open on PostgreSQL. More are opened, and closed, as needed.
IDLE_FOR_DURABLE_WRITES, IDLE_FOR_THE_REST = 2, 8


class BrokenConstraintError(Exception):
    """A statement broke a rule of the schema. That is a fault in the code, so no retry helps."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.write_failed_at = -math.inf  # by time.monotonic
        if self.is_sqlite:
            self._durable = _engine(self.url, *_SQLITE_SESSION, "PRAGMA synchronous = FULL")
            self._quick = _engine(self.url, *_SQLITE_SESSION, "PRAGMA synchronous = NORMAL")
        else:
            # After a restart of the server, background reads soon renew the other pool.
            self._durable = _engine(self.url, idle=IDLE_FOR_DURABLE_WRITES, pre_ping=True)
            self._quick = _engine(self.url, "SET synchronous_commit = off")

    def read(self) -> AbstractContextManager[Connection]:
        """A connection with no transaction: each statement sees what is committed when it runs."""
        return _connect(self._quick)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A read-only transaction: every statement sees the database as the first one did."""
        with _connect(self._quick) as db:
            db.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ"
            )
            yield db

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Connection]:
        """One transaction. If not `durable`, it survives a kill but maybe not a power cut."""
        with _connect(self._durable if durable else self._quick) as db, self._turn():
            db.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
            try:
                yield db
                db.commit()
            except BaseException as error:
                if isinstance(error, exc.OperationalError):
                    self.write_failed_at = time.monotonic()
                db.rollback()
                raise

    def checkpoint(self) -> None:
        """Move SQLite's journal into its file.

        Like every checkpoint, it takes the writers' turn. Up to SQLite 3.51.2, one that runs
        beside a commit can lose later commits (the WAL-reset bug, sqlite.org/wal.html).
        """
        if self.is_sqlite:
            with self.read() as db, self._turn():
                db.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()

    def empty_journal(self) -> bool:
        """Drop the old pages in SQLite's journal. False while a long read still needs them."""
        if not self.is_sqlite:
            return True
        with self._turn(), self._private("PRAGMA busy_timeout = 100") as db:
            return not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy

    def rewrite(self, table: Table) -> None:
        """Write a table and its indexes to fresh pages, and zero the old ones.

        SQLite's secure_delete zeroes a deleted row, but not the copies of it that earlier page
        splits left in the unused middle of other pages.
        """
        if not self.is_sqlite:
            return
        with self._turn(), self._private("PRAGMA foreign_keys = OFF") as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            db.exec_driver_sql(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}")
            db.exec_driver_sql(f"DELETE FROM {table.name}")
            db.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM kept")
            db.commit()

    def compact(self, tables: Iterable[Table]) -> None:
        """Leave nothing of these tables' earlier content in their files. Needs room for a copy."""
        if self.is_sqlite:
            with self._turn(), self._private("PRAGMA temp_store = FILE") as db:
                db.exec_driver_sql("VACUUM")
            if not self.empty_journal():
                raise SetupError("Another program is reading the database. End it and try again.")
        else:
            with self.read() as db:
                db.exec_driver_sql(f"VACUUM FULL {', '.join(table.name for table in tables)}")

    def analyse(self) -> None:
        """Update PostgreSQL's statistics, which after a bulk load are those of empty tables."""
        if not self.is_sqlite:
            with self.read() as db:
                db.exec_driver_sql("ANALYZE")

    def listen(self, pool_event: str, listener: Callable[..., None]) -> None:
        for engine in (self._durable, self._quick):
            event.listen(engine, pool_event, listener)

    def close(self) -> None:
        self._durable.dispose()
        self._quick.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Wait for the turn to write. SQLite's own lock is polled; this one wakes the next."""
        if not self.is_sqlite:
            yield
            return
        with descriptor_of(f"{self.url.database}-turn", os.O_CREAT) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    @contextmanager
    def _private(self, pragma: str) -> Iterator[Connection]:
        """A connection with a setting of its own, which never returns to the pool."""
        with _connect(self._durable) as db:
            db.detach()
            db.exec_driver_sql(pragma)
            yield db


def _parse(address: str) -> URL:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise SetupError("KNUCKLEID_DATABASE_URL is not a database URL.") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg", query={**_PATIENCE, **url.query})
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SetupError("KNUCKLEID_DATABASE_URL must name PostgreSQL or an SQLite file.")
    return url


def _engine(
    url: URL, *session: str, idle: int = IDLE_FOR_THE_REST, pre_ping: bool = False
) -> Engine:
    try:
        engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # transactions are begun by hand, each in its own way
            hide_parameters=True,  # keeps people's data out of errors, and so out of logs
            pool_use_lifo=True,  # the last connection used has the warmest cache
            pool_pre_ping=pre_ping,
            pool_size=idle,
            max_overflow=-1,  # the number of threads is the bound
        )
    except ImportError as error:
        raise SetupError('PostgreSQL needs the extra: pip install ".[postgres]"') from error

    @event.listens_for(engine, "connect")
    def prepare(connection: DBAPIConnection, _: object) -> None:
        for statement in session:
            connection.cursor().execute(statement)

    return engine


@contextmanager
def _connect(engine: Engine) -> Iterator[Connection]:
    try:
        with engine.connect() as db:
            yield db
    except (exc.OperationalError, exc.InterfaceError) as error:
        raise UnavailableError(_TRY_AGAIN) from error
    except exc.IntegrityError as error:
        # PostgreSQL's further lines quote the row, which must stay out of the log.
        cause = str(error.orig).splitlines()[0]
        if _is_dangling_reference(error):  # a row went while a request pointed to it
            raise UnavailableError(_TRY_AGAIN) from BrokenConstraintError(cause)
        raise BrokenConstraintError(cause).with_traceback(error.__traceback__) from None


def _is_dangling_reference(error: exc.IntegrityError) -> bool:
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", None)
    return code in ("23503", "SQLITE_CONSTRAINT_FOREIGNKEY")
