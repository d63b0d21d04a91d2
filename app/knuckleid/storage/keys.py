"""API keys. A revoked key keeps its row, so that the audit log can still name it."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from knuckleid.storage import rows
from knuckleid.storage.rows import Record
from knuckleid.storage.tables import galleries, keys

_WITH_GALLERY = (
    select(
        *(column.label(f"key_{column.name}") for column in keys.c if column.name != "created_at"),
        *(column for column in galleries.c if not column.name.endswith("_at")),
    )
    .select_from(keys.outerjoin(galleries, galleries.c.name == bindparam("gallery")))
    .where(keys.c.digest == bindparam("digest"))
)


def find_with_gallery(db: Connection, digest: bytes, gallery: str | None) -> Record | None:
    """Every request needs both, so they come in one row. The key's columns begin with `key_`."""
    return db.execute(_WITH_GALLERY, {"digest": digest, "gallery": gallery}).first()


def find(db: Connection, key_id: int) -> Record | None:
    return db.execute(select(keys).where(keys.c.id == key_id)).first()


def every(db: Connection) -> Sequence[Record]:
    return db.execute(select(keys).order_by(keys.c.id)).all()


def withdraw_gallery(db: Connection, name: str) -> None:
    """A later gallery of the same name must not inherit the keys of this one."""
    for key in every(db):
        if name in (key.galleries or ()):
            rows.update(db, keys, key.id, galleries=[g for g in key.galleries if g != name])
