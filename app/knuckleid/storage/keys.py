"""API keys. A revoked key keeps its row, so that the audit log can still name it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from sqlalchemy import Connection, bindparam

from knuckleid.clock import now
from knuckleid.storage.doors import DOORS, DoorRow
from knuckleid.storage.galleries import GALLERIES, GalleryRow
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import doors, galleries, keys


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

    def is_of_door(self, gallery: str, door: str) -> bool:
        return (self.role, self.name) == ("door", door) and gallery in (self.galleries or ())


_KEYS = Entity(KeyRow, keys)
_IS_ITS_DOOR = (
    (keys.c.role == "door") & (doors.c.gallery_id == galleries.c.id) & (doors.c.name == keys.c.name)
)
_WITH_GALLERY = (
    _KEYS.select.add_columns(*GALLERIES.columns, *DOORS.columns)
    .outerjoin(galleries, galleries.c.name == bindparam("gallery"))
    .outerjoin(doors, _IS_ITS_DOOR)
    .where(keys.c.digest == bindparam("digest"))
)


find = _KEYS.find
update = _KEYS.update


def add(db: Connection, **values: object) -> KeyRow:
    return _KEYS.insert(db, created_at=now(), **values)


def find_with_gallery(
    db: Connection, digest: bytes, gallery: str | None
) -> tuple[KeyRow | None, GalleryRow | None, DoorRow | None]:
    """The key with that digest, the gallery of that name and the key's door there, in one query."""
    found = db.execute(_WITH_GALLERY, {"digest": digest, "gallery": gallery}).first()
    if found is None:
        return None, None, None
    values = iter(found)
    key, its_gallery, door = (
        list(islice(values, len(entity.columns))) for entity in (_KEYS, GALLERIES, DOORS)
    )
    return (
        KeyRow(*key),
        GalleryRow(*its_gallery) if any(its_gallery) else None,
        DoorRow(*door) if any(door) else None,
    )


def every(db: Connection) -> Sequence[KeyRow]:
    return _KEYS.all(db, _KEYS.select.order_by(keys.c.id))
