"""Rotating the encryption key.

A kill at any point loses nothing: the new key is on disk before anything is sealed with it, and
the old one stays until nothing is. Running it again goes on from there.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from knuckleid.clock import now
from knuckleid.errors import SetupError
from knuckleid.progress import Progress
from knuckleid.schemas import EventType
from knuckleid.services.installation import read_keys
from knuckleid.services.maintenance import opening
from knuckleid.settings import Settings
from knuckleid.storage import (
    dump,
    events,
    key_file,
    maintenance_lock,
    migration,
    resealing,
    secrets,
)
from knuckleid.storage.database import Database
from knuckleid.storage.encryption import KEY_BYTES, Cipher, key_id
from knuckleid.storage.resealing import Tally


@dataclass(frozen=True)
class Rotation:
    key_id: str
    tally: Tally
    retired: list[Path]  # the old keys' files; none if it is for the operator to remove the keys


def rotate(settings: Settings, progress: Progress, *, new_signing_key: bool = False) -> Rotation:
    with opening.existing_database(settings) as database, maintenance_lock.exclusive(database):
        keys = read_keys(settings)
        with database.read() as db:
            opening.existing_revision(db)
            opening.check_keys(db, settings, keys)
        migration.migrate(database)
        if len(set(keys)) == 1:
            keys = _add_new_key(settings, keys[0])
        cipher, new_id = Cipher(keys), key_id(keys[0])
        _begin(database, cipher, new_signing_key)
        tally = _reseal(database, cipher, progress)
        progress("Clearing out the old ciphertext", 0)
        database.compact({column.table for column in resealing.columns()})
        with database.write() as db:
            detail = {"encryption_key": new_id, "new_signing_key": new_signing_key}
            events.add(db, {"at": now(), "type": EventType.ENCRYPTION_ROTATED, "detail": detail})
        return Rotation(new_id, tally, _retire_old_keys(settings, keys))


def _add_new_key(settings: Settings, old: bytes) -> list[bytes]:
    by_hand = (
        f"Make a new key with `openssl rand -base64 {KEY_BYTES}`, put it before the old one, "
        "with a comma between them, and run this again."
    )
    if settings.encryption_key:
        raise SetupError(f"KNUCKLEID_ENCRYPTION_KEY holds only one key. {by_hand}")
    keys = [os.urandom(KEY_BYTES), old]
    try:
        key_file.replace(settings.key_file, keys)
    except OSError as error:
        fault = f"{settings.key_file} cannot be replaced: {error.strerror}."
        raise SetupError(f"{fault} {by_hand}") from error
    return keys


def _begin(database: Database, cipher: Cipher, new_signing_key: bool) -> None:
    """Move one secret ahead of the data. The digest key follows last.

    A start opens both, so until the end it needs both keys. With only one, a server would take
    half of the data for damaged.
    """
    with database.write() as db:
        secrets.renew(db, cipher, secrets.GENERATION)
        if new_signing_key:
            secrets.renew(db, cipher, secrets.SIGNING_KEY)
        signing_key = secrets.get_or_create(db, cipher, secrets.SIGNING_KEY)
        secrets.put(db, cipher, secrets.SIGNING_KEY, signing_key)


def _reseal(database: Database, cipher: Cipher, progress: Progress) -> Tally:
    tally = Tally()
    with database.read() as reader:
        total = sum(sum(dump.count(reader, [c.table]).values()) for c in resealing.columns())
        for column in resealing.columns():
            for batch in resealing.outdated(reader, cipher, column):
                with database.write() as db:
                    resealing.reseal(db, cipher, column, batch, tally)
                progress("Encrypting", tally.resealed / total)
    return tally


def _retire_old_keys(settings: Settings, keys: list[bytes]) -> list[Path]:
    if settings.encryption_key:
        return []
    try:
        retired = [key_file.set_aside(settings.key_file, key) for key in keys[1:]]
        key_file.replace(settings.key_file, keys[:1])
    except OSError:  # a mounted secret is read-only
        return []
    return retired
