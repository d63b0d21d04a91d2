"""Making a backup, checking one, and restoring it. A backup is a manifest and batches of rows."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ConflictError, SetupError
from knuckleid.progress import Progress
from knuckleid.schemas import EventType
from knuckleid.services.installation import read_keys
from knuckleid.services.maintenance import opening
from knuckleid.settings import Settings
from knuckleid.storage import (
    archive,
    deliveries,
    dump,
    events,
    maintenance_lock,
    migration,
    secrets,
)
from knuckleid.storage.encryption import Cipher, key_id


class Manifest(BaseModel):
    made_at: datetime
    revision: str
    key_ids: list[str]
    rows: dict[str, int]
    last_ids: dict[str, int]


def back_up(settings: Settings, path: Path, progress: Progress) -> Manifest:
    """Write a backup. The database is neither changed nor migrated."""
    if path.exists():
        raise ConflictError(f"{path} exists. A backup never replaces a file: choose another name.")
    with (
        opening.existing_database(settings) as database,
        maintenance_lock.shared(database),
        database.snapshot() as db,
    ):
        revision = opening.existing_revision(db)
        schema = dump.reflect(db, revision)
        keys = _needed_keys(db, settings)
        manifest = Manifest(
            made_at=now(),
            revision=revision,
            key_ids=[key_id(key) for key in keys],
            rows=dump.count(db, schema),
            last_ids=dump.last_ids(db, schema),
        )
        batches = _reporting(dump.read(db, schema), manifest, "Writing", progress)
        try:
            archive.write(path, keys, chain([manifest.model_dump()], batches))
        except OSError as error:
            raise SetupError(f"{path} cannot be written: {error.strerror}.") from error
    return manifest


def check(settings: Settings, path: Path, progress: Progress) -> Manifest:
    """Read all of the backup. Needs the key, but no database."""
    manifest, batches = _read(path, read_keys(settings), "Checking", progress)
    migration.table_names(manifest.revision)  # refuses a newer version's
    for _ in batches:
        pass
    return manifest


def restore(settings: Settings, path: Path, progress: Progress) -> Manifest:
    """Restore a backup in one transaction, once the whole file has proved sound."""
    check(settings, path, progress)
    keys = read_keys(settings)
    with opening.any_database(settings) as database, maintenance_lock.exclusive(database):
        with migration.changing_schema(database) as db:
            _clear_unused(db)
            manifest, batches = _read(path, keys, "Loading", progress)
            migration.upgrade(db, manifest.revision)
            dump.load(db, dump.reflect(db, manifest.revision), batches)
            dump.set_last_ids(db, manifest.last_ids)
            migration.upgrade(db)
            _resume(db, Cipher(keys), manifest)
        database.analyse()
    return manifest


def _needed_keys(db: Connection, settings: Settings) -> list[bytes]:
    """The keys that the data needs: the first, and any that a rotation has yet to retire."""
    first, *others = keys = read_keys(settings)
    opening.check_keys(db, settings, keys)
    return [first, *(key for key in others if secrets.any_sealed_by(db, Cipher([key])))]


def _read(
    path: Path, keys: list[bytes], stage: str, progress: Progress
) -> tuple[Manifest, Iterator[dump.Batch]]:
    values = archive.read(path, keys)
    manifest = Manifest.model_validate(next(values))
    return manifest, _reporting(values, manifest, stage, progress)


def _reporting(
    batches: Iterable[dump.Batch], manifest: Manifest, stage: str, progress: Progress
) -> Iterator[dump.Batch]:
    done, total = 0, sum(manifest.rows.values())
    for batch in batches:
        yield batch
        done += len(batch["rows"])
        progress(stage, done / total)


def _clear_unused(db: Connection) -> None:
    """Drop the tables of an installation that has been started, but never used."""
    revision = migration.revision(db)
    if revision is None:
        return
    schema = dump.reflect(db, revision)
    if dump.holds_data(db, schema):
        raise ConflictError(
            "The database already holds data, and a restore never replaces any. Name an empty "
            "one with KNUCKLEID_DATA_DIR or KNUCKLEID_DATABASE_URL."
        )
    migration.drop(db, schema)


def _resume(db: Connection, cipher: Cipher, manifest: Manifest) -> None:
    secrets.renew(db, cipher, secrets.GENERATION)
    deliveries.cancel_for_type(db, EventType.MATCH)
    detail = {"made_at": manifest.made_at.isoformat()}
    events.add(db, {"at": now(), "type": EventType.BACKUP_RESTORED, "detail": detail})
