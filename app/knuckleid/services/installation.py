"""One installation, opened: its settings, its database and its secrets."""

import hmac
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from knuckleid.errors import DamagedDataError, SetupError, UnavailableError
from knuckleid.services.tokens import TokenSigner
from knuckleid.settings import Settings
from knuckleid.storage import secrets
from knuckleid.storage.database import Database
from knuckleid.storage.encryption import Cipher, create_key_file, parse_keys
from knuckleid.storage.migration import migrate


@dataclass(frozen=True, repr=False)
class Installation:
    settings: Settings
    database: Database
    cipher: Cipher
    signer: TokenSigner
    digest_key: bytes

    def digest(self, *parts: object) -> bytes:
        """A keyed hash, by which a value can be found again but not guessed."""
        return hmac.digest(self.digest_key, repr(parts).encode(), "sha256")


@contextmanager
def open_installation(settings: Settings) -> Iterator[Installation]:
    """Creates whatever a first start lacks. Raises SetupError if the operator has to act."""
    with closing(Database(settings.database)) as database:
        try:
            migrate(database)
            installation = _unlock(settings, database)
        except UnavailableError as error:
            cause = str(error.__cause__).splitlines()[0]
            raise SetupError(f"The database cannot be opened: {cause}") from error
        except OSError as error:
            raise SetupError(f"The data cannot be opened: {error}") from error
        yield installation


def _unlock(settings: Settings, database: Database) -> Installation:
    cipher = Cipher(parse_keys(settings.encryption_key or _read_key_file(settings, database)))
    try:
        with database.write() as db:
            signing_key = secrets.get_or_create(db, cipher, "token_signing_key")
            digest_key = secrets.get_or_create(db, cipher, "digest_key")
    except DamagedDataError:
        source = "KNUCKLEID_ENCRYPTION_KEY" if settings.encryption_key else settings.key_file
        raise SetupError(
            f"The encryption key in {source} is not the one that this database is encrypted with."
        ) from None
    return Installation(settings, database, cipher, TokenSigner(signing_key), digest_key)


def _read_key_file(settings: Settings, database: Database) -> str:
    with database.read() as db:
        is_encrypted = secrets.exist(db)
    if not settings.key_file.exists():
        if is_encrypted:
            raise SetupError(
                "The database is encrypted, and its encryption key is missing. "
                f"Restore {settings.key_file}, or set KNUCKLEID_ENCRYPTION_KEY."
            )
        create_key_file(settings.key_file)
    return settings.key_file.read_text(encoding="utf-8-sig", errors="replace")
