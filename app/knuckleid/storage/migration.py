"""Bring a database to the current schema, in one transaction and one process at a time."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    Connection,
    NullPool,
    Table,
    Text,
    column,
    create_engine,
    func,
    inspect,
    select,
    table,
)

from knuckleid.errors import SetupError
from knuckleid.storage.database import Database
from knuckleid.storage.files import descriptor_of

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the migrations inside the package; a checkout has them at its root.
_INSTALLED = _PACKAGE / "migrations"
_SCRIPTS = _INSTALLED if _INSTALLED.is_dir() else _PACKAGE.parents[1] / "migrations"
_VERSION_TABLE = "alembic_version"
_ADVISORY_LOCK = 0x6B6E75636B6C65  # any number will do: "knuckle"


def migrate(database: Database) -> None:
    with changing_schema(database) as db:
        newest = max(script.name for script in _SCRIPTS.glob("versions/[0-9]*.py"))
        if revision(db) != newest.partition("_")[0]:
            upgrade(db)


@contextmanager
def changing_schema(database: Database) -> Iterator[Connection]:
    if database.is_sqlite:
        _create_file(database)
    with database.write() as db:
        if not database.is_sqlite:
            db.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        yield db


def upgrade(db: Connection, to: str = "head") -> None:
    # Imported here, since it would add 10 MB to every process, and most have nothing to migrate.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    try:
        command.upgrade(config, to)
    except CommandError as error:
        raise SetupError(f"A newer version of knuckleid made this data: {error}") from error


def revision(db: Connection) -> str | None:
    if not inspect(db).has_table(_VERSION_TABLE):
        return None
    return db.scalar(select(column("version_num", Text)).select_from(table(_VERSION_TABLE)))


def table_names(at_revision: str) -> list[str]:
    """The tables of that revision, found by running the migrations in memory."""
    with create_engine("sqlite://", poolclass=NullPool).begin() as db:
        upgrade(db, at_revision)
        return [name for name in inspect(db).get_table_names() if name != _VERSION_TABLE]


def drop(db: Connection, schema: Sequence[Table]) -> None:
    for each in reversed(schema):
        each.drop(db)
    db.exec_driver_sql(f"DROP TABLE {_VERSION_TABLE}")


def _create_file(database: Database) -> None:
    path = Path(str(database.url.database))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with descriptor_of(path.parent) as folder:
        # SQLite does not wait for another process that is changing the journal mode.
        fcntl.flock(folder, fcntl.LOCK_EX)
        path.touch(mode=0o600)
        with database.read() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL").all()
