"""Galleries, their lock and their revision."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, select

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.storage import rows
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import galleries, samples, subjects

_BY_ID = select(galleries).where(galleries.c.id == bindparam("id"))
# FOR NO KEY UPDATE: decisions, whose audit rows point to the gallery, need not wait for it.
_LOCK = _BY_ID.with_for_update(key_share=True)
_WITH_SIZES = select(
    galleries,
    *(
        select(func.count()).where(table.c.gallery_id == galleries.c.id).label(table.name)
        for table in (subjects, samples)
    ),
)


def get(db: Connection, gallery_id: int) -> Record:
    return _existing(db.execute(_BY_ID, {"id": gallery_id}).first())


def lock(db: Connection, gallery_id: int) -> Record:
    """Every change to a gallery begins here, so its rows' ids rise in the order of commits."""
    return _existing(db.execute(_LOCK, {"id": gallery_id}).first())


def every(db: Connection) -> Sequence[Record]:
    return db.execute(select(galleries).order_by(galleries.c.id)).all()


def with_sizes(db: Connection, name: str) -> Record:
    return _existing(db.execute(_WITH_SIZES.where(galleries.c.name == name)).first())


def page(db: Connection, names: Sequence[str] | None, window: Window) -> Rows:
    query = _WITH_SIZES if names is None else _WITH_SIZES.where(galleries.c.name.in_(names))
    return rows.page(db, query, galleries.c.name, window, newest_first=False)


def advance(db: Connection, gallery_id: int, changes: int, **values: object) -> int:
    """Tell every process to catch up, count `changes` samples, and return the new revision."""
    statement = (
        galleries.update()
        .where(galleries.c.id == gallery_id)
        .values(revision=galleries.c.revision + 1, changes=galleries.c.changes + changes)
        .values(changed_at=now(), **values)
        .returning(galleries.c.revision)
    )
    return int(db.scalars(statement).one())


def _existing(gallery: Record | None) -> Record:
    if gallery is None:
        raise NotFoundError("The gallery has been deleted.")
    return gallery
