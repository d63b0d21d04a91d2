"""What backup, restore and key rotation share. None of them creates an installation unasked."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, exc

from knuckleid.errors import DamagedDataError, SetupError, UnavailableError
from knuckleid.services.installation import wrong_key
from knuckleid.settings import Settings
from knuckleid.storage import migration, secrets
from knuckleid.storage.database import Database
from knuckleid.storage.encryption import Cipher


@contextmanager
def any_database(settings: Settings) -> Iterator[Database]:
    """Open the database. A fault, such as a full disk, is reported in its own words."""
    try:
        with closing(Database(settings.database)) as database:
            yield database
    except (UnavailableError, exc.DBAPIError) as error:
        if error.__cause__ is None:
            raise
        cause = str(error.__cause__).splitlines()[0]
        raise SetupError(f"The database reports: {cause}") from error


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    with any_database(settings) as database:
        if database.is_sqlite and not (path := Path(str(database.url.database))).exists():
            raise SetupError(f"There is no database at {path.absolute()}. Set KNUCKLEID_DATA_DIR.")
        yield database


def existing_revision(db: Connection) -> str:
    revision = migration.revision(db)
    if revision is None:
        raise SetupError("The database holds no knuckleid installation.")
    return revision


def check_keys(db: Connection, settings: Settings, keys: list[bytes]) -> None:
    try:
        secrets.check(db, Cipher(keys))
    except DamagedDataError:
        raise wrong_key(settings) from None
