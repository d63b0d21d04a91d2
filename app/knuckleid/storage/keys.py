"""API keys. A revoked key keeps its row, so that the audit log can still name it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam

from knuckleid.clock import now
from knuckleid.storage.galleries import GALLERIES, GalleryRow
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import galleries, keys


@dataclass(frozen=True)
class KeyRow:
    """An API key, without its digest."""

    id: int
    name: str
    role: str
    galleries: list[str] | None
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


_KEYS = Entity(KeyRow, keys)
_WITH_GALLERY = (
    _KEYS.select.add_columns(*GALLERIES.columns)
    .outerjoin(galleries, galleries.c.name == bindparam("gallery"))
    .where(keys.c.digest == bindparam("digest"))
)


find = _KEYS.find
update = _KEYS.update


def add(db: Connection, **values: object) -> KeyRow:
    return _KEYS.insert(db, created_at=now(), **values)


def find_with_gallery(
    db: Connection, digest: bytes, gallery: str | None
) -> tuple[KeyRow | None, GalleryRow | None]:
    """The key with that digest and the gallery of that name, in the one query of a request."""
    found = db.execute(_WITH_GALLERY, {"digest": digest, "gallery": gallery}).first()
    if found is None:
        return None, None
    of_key, of_gallery = found[: len(_KEYS.columns)], found[len(_KEYS.columns) :]
    return KeyRow(*of_key), GalleryRow(*of_gallery) if any(of_gallery) else None


def every(db: Connection) -> Sequence[KeyRow]:
    return _KEYS.all(db, _KEYS.select.order_by(keys.c.id))


def withdraw_gallery(db: Connection, name: str) -> None:
    """Take the gallery from every key, so that a later one of that name inherits none."""
    for key in every(db):
        if key.galleries and name in key.galleries:
            update(db, key.id, galleries=[g for g in key.galleries if g != name])
