"""One installation, opened: its settings, its database and its secrets."""

import hmac
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from knuckleid.errors import DamagedDataError, SetupError, UnavailableError
from knuckleid.services.tokens import TokenSigner
from knuckleid.settings import Settings
from knuckleid.storage import key_file, maintenance_lock, secrets
from knuckleid.storage.database import Database
from knuckleid.storage.encryption import Cipher, parse_keys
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
    """Open the installation, creating it if new. Raises SetupError if the operator has to act."""
    with closing(Database(settings.database)) as database, ExitStack() as stack:
        try:
            stack.enter_context(maintenance_lock.shared(database))
            migrate(database)
            installation = _unlock(settings, database)
            maintenance_lock.pin(database)
        except UnavailableError as error:
            cause = str(error.__cause__ or error).splitlines()[0]
            raise SetupError(f"The database cannot be opened: {cause}") from error
        except OSError as error:
            raise SetupError(f"The data cannot be opened: {error}") from error
        yield installation


def _unlock(settings: Settings, database: Database) -> Installation:
    _create_first_key(settings, database)
    cipher = Cipher(read_keys(settings))
    try:
        with database.write() as db:
            signing_key = secrets.get_or_create(db, cipher, secrets.SIGNING_KEY)
            digest_key = secrets.get_or_create(db, cipher, secrets.DIGEST_KEY)
    except DamagedDataError:
        raise wrong_key(settings) from None
    return Installation(settings, database, cipher, TokenSigner(signing_key), digest_key)


def _create_first_key(settings: Settings, database: Database) -> None:
    with database.read() as db:
        is_encrypted = secrets.exist(db)
    if not (is_encrypted or settings.encryption_key or settings.key_file.exists()):
        key_file.create(settings.key_file)


def read_keys(settings: Settings) -> list[bytes]:
    if settings.encryption_key:
        return parse_keys(settings.encryption_key)
    if not settings.key_file.exists():
        raise SetupError(
            "The data is encrypted, and its encryption key is missing. "
            f"Put your copy at {settings.key_file}, or set KNUCKLEID_ENCRYPTION_KEY."
        )
    return key_file.read(settings.key_file)


def wrong_key(settings: Settings) -> SetupError:
    return SetupError(
        f"The encryption key in {settings.key_source} is not the one that this database is "
        "encrypted with. Until a key rotation has ended, it needs both the new key and the old."
    )
