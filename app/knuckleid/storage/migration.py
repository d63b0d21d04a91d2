"""Bring a database to the current schema, in one transaction and one process at a time."""

import fcntl
import os
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, func, select

from knuckleid.errors import SetupError
from knuckleid.storage.database import Database

_PACKAGE = Path(__file__).parents[1]
_ADVISORY_LOCK = 0x6B6E75636B6C65  # any number will do: "knuckle"


def migrate(database: Database) -> None:
    if database.is_sqlite:
        _create_file(database)
    with database.write() as db:
        if not database.is_sqlite:
            db.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        try:
            command.upgrade(_alembic_config(db), "head")
        except CommandError as error:
            raise SetupError(f"A newer version of knuckleid made this database: {error}") from error


def _alembic_config(db: Connection) -> Config:
    # A wheel holds the migrations inside the package; a checkout has them at its root.
    installed = _PACKAGE / "migrations"
    scripts = installed if installed.is_dir() else _PACKAGE.parents[1] / "migrations"
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


def _create_file(database: Database) -> None:
    path = Path(str(database.url.database))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        # SQLite does not wait for another process that is changing the journal mode.
        fcntl.flock(folder, fcntl.LOCK_EX)
        path.touch(mode=0o600)
        with database.read() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL").all()
    finally:
        os.close(folder)
