"""The lock that keeps running processes apart from a restore or a key rotation.

A process holds keys and indexes in memory that either would make stale. So every process shares
a lock that those two need for themselves, and which dies with its holder: on SQLite that of a
file, on PostgreSQL an advisory lock that each connection takes.
"""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy.engine.interfaces import DBAPIConnection

from knuckleid.errors import SetupError, UnavailableError
from knuckleid.storage import secrets
from knuckleid.storage.database import Database
from knuckleid.storage.files import descriptor_of

_ADVISORY_LOCK = 0x6F6363757079  # any number will do: "occupy"
_PATIENCE_SECONDS = 1  # PostgreSQL takes a moment to notice that a process has gone
_BUSY = "A restore or a key rotation is under way. Try again when it has ended."
_REPLACED = "The database was replaced, or its key rotated, while this process ran. Restart it."


@contextmanager
def shared(database: Database) -> Iterator[None]:
    """Hold the lock as a running process. Enter before the first connection is made."""
    if not database.is_sqlite:
        database.listen("connect", _share)
        yield
        return
    with _lock_file(database) as descriptor:
        if not _try_flock(descriptor, fcntl.LOCK_SH):
            raise UnavailableError(_BUSY)
        yield


@contextmanager
def exclusive(database: Database) -> Iterator[None]:
    if database.is_sqlite:
        with _lock_file(database) as descriptor:
            _wait_for(lambda: _try_flock(descriptor, fcntl.LOCK_EX))
            yield
        return
    with database.read() as db:
        take = f"SELECT pg_try_advisory_lock({_ADVISORY_LOCK})"
        _wait_for(lambda: bool(db.exec_driver_sql(take).scalar()))
        try:
            yield
        finally:
            db.exec_driver_sql(f"SELECT pg_advisory_unlock({_ADVISORY_LOCK})")


def pin(database: Database) -> None:
    """From now on, refuse to work if the database is another than it is now.

    The lock alone would not do. It goes with a folder that is moved away, and with the
    connections to a PostgreSQL database that is dropped or restarted.
    """
    if database.is_sqlite:
        _pin_file(database)
    else:
        _pin_generation(database)


def _pin_file(database: Database) -> None:
    path = Path(str(database.url.database)).absolute()
    opened = path.stat()

    def check(*_: object) -> None:
        try:
            is_same = os.path.samestat(opened, path.stat())
        except FileNotFoundError:
            is_same = False
        if not is_same:
            raise UnavailableError(_REPLACED)

    database.listen("checkout", check)


def _pin_generation(database: Database) -> None:
    query = f"SELECT content FROM secrets WHERE name = '{secrets.GENERATION}'"
    with database.read() as db:
        opened = db.exec_driver_sql(query).scalar()

    def check(connection: DBAPIConnection, _: object) -> None:
        has_schema = _scalar(connection, "SELECT to_regclass('secrets')")
        if not has_schema or _scalar(connection, query) != opened:
            connection.close()
            raise UnavailableError(_REPLACED)

    database.listen("connect", check)


def _share(connection: DBAPIConnection, _: object) -> None:
    if not _scalar(connection, f"SELECT pg_try_advisory_lock_shared({_ADVISORY_LOCK})"):
        connection.close()
        raise UnavailableError(_BUSY)


def _scalar(connection: DBAPIConnection, query: str) -> object:
    cursor = connection.cursor()
    cursor.execute(query)
    row = cursor.fetchone()
    return row[0] if row else None


def _lock_file(database: Database) -> AbstractContextManager[int]:
    # Not the database's own file: closing a descriptor of that would drop SQLite's locks.
    path = Path(f"{Path(str(database.url.database)).resolve()}-lock")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return descriptor_of(path, os.O_CREAT)


def _try_flock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _wait_for(take_lock: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not take_lock():
        if time.monotonic() > deadline:
            raise SetupError(
                "The database is in use. Stop every knuckleid server, worker and command that "
                "uses it, and try again."
            )
        time.sleep(0.05)
