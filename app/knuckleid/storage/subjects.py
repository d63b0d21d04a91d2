"""Subjects. `external_id` is the id that users choose; `id` is the key that other tables hold."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, func, select

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.storage import rows, scan
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import galleries, samples, subjects

_IN_GALLERY = subjects.c.gallery_id == bindparam("gallery_id")
_IS_NAMED = _IN_GALLERY & (subjects.c.external_id == bindparam("external_id"))
_SAMPLE_COUNT = select(func.count()).where(samples.c.subject_key == subjects.c.id).label("samples")
_WHOLE = select(subjects, _SAMPLE_COUNT)
_FIND = _WHOLE.where(_IS_NAMED)
_STANDING = (
    select(*(column for column in subjects.c if column.name not in ("search_text", "metadata")))
    .where(subjects.c.id == bindparam("key"))
    .with_for_update(key_share=True)
)
_KEY = select(subjects.c.id).where(_IS_NAMED)


def find(db: Connection, gallery_id: int, external_id: str) -> Record | None:
    return db.execute(_FIND, {"gallery_id": gallery_id, "external_id": external_id}).first()


def get(db: Connection, gallery_id: int, external_id: str) -> Record:
    subject = find(db, gallery_id, external_id)
    if subject is None:
        raise NotFoundError(f"There is no subject {external_id!r}.")
    return subject


def hold(db: Connection, key: int) -> Record | None:
    """What a door's policy asks of a subject, kept from changing until the transaction ends."""
    return db.execute(_STANDING, {"key": key}).first()


def key_of(db: Connection, gallery_id: int, external_id: str) -> int | None:
    return db.scalars(_KEY, {"gallery_id": gallery_id, "external_id": external_id}).first()


def create(db: Connection, gallery_id: int, external_id: str) -> Record:
    rows.insert(
        db,
        subjects,
        gallery_id=gallery_id,
        external_id=external_id,
        search_text=_search_text(external_id, None),
        created_at=now(),
        last_active_at=now(),
    )
    return get(db, gallery_id, external_id)


def update(db: Connection, subject: Record, **values: object) -> None:
    if "name" in values:
        values["search_text"] = _search_text(subject.external_id, values["name"])
    rows.update(db, subjects, subject.id, **values)


def page(
    db: Connection, gallery_id: int, search: str | None, suspended: bool | None, window: Window
) -> Rows:
    query = _WHOLE.where(subjects.c.gallery_id == gallery_id)
    for word in (search or "").casefold().split():
        query = query.where(subjects.c.search_text.contains(word, autoescape=True))
    if suspended is not None:
        query = query.where(subjects.c.suspended == suspended)
    return rows.page(db, query, subjects.c.external_id, window, newest_first=False)


def ended(db: Connection, gallery_id: int, limit: int) -> Sequence[Record]:
    # `+ 0` keeps the planner off the gallery's indexes, which would have it read every subject.
    is_due = (subjects.c.gallery_id + 0 == gallery_id) & (subjects.c.erase_at <= now())
    return db.execute(select(subjects).where(is_due).limit(limit)).all()


def idle(db: Connection, gallery_id: int, since: datetime, limit: int) -> Sequence[Record]:
    is_idle = (subjects.c.gallery_id == gallery_id) & (subjects.c.last_active_at <= since)
    return db.execute(select(subjects).where(is_idle).limit(limit)).all()


def postpone_idleness(db: Connection, by: timedelta) -> None:
    """In the galleries that erase idle subjects."""
    query = select(subjects.c.id, subjects.c.last_active_at).join(galleries)
    query = query.where(galleries.c.erase_after_idle_days.is_not(None))
    postpone = subjects.update().where(subjects.c.id == bindparam("key"))
    for batch in scan.batches(db, subjects, query):
        db.execute(postpone, [{"key": key, "last_active_at": at + by} for key, at in batch])


def _search_text(external_id: str, name: object) -> str:
    return f"{external_id} {name or ''}".casefold()
