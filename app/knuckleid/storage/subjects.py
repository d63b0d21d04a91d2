"""Subjects. `external_id` is the id that users choose; `id` is the key that other tables hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.storage import scan
from knuckleid.storage.database import Database
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import galleries, samples, subjects


@dataclass(frozen=True)
class SubjectRow:
    """What a door's decision needs to know of a subject."""

    id: int
    gallery_id: int
    external_id: str
    name: str | None
    suspended: bool
    valid_from: datetime | None
    valid_until: datetime | None
    erase_at: datetime | None
    last_active_at: datetime
    consent: dict[str, Any] | None
    groups: list[str]
    cards: list[str]


@dataclass(frozen=True)
class FullSubjectRow(SubjectRow):
    """A subject, with all that an operator sees."""

    metadata: dict[str, Any]
    samples: int
    created_at: datetime


_IN_GALLERY = subjects.c.gallery_id == bindparam("gallery_id")
_IS_NAMED = _IN_GALLERY & (subjects.c.external_id == bindparam("external_id"))
_SAMPLE_COUNT = select(func.count()).where(samples.c.subject_key == subjects.c.id).scalar_subquery()
_SUBJECTS = Entity(SubjectRow, subjects)
_FULL = Entity(FullSubjectRow, subjects, samples=_SAMPLE_COUNT)
_FIND = _FULL.select.where(_IS_NAMED)
_HOLD = _SUBJECTS.select.where(subjects.c.id == bindparam("key")).with_for_update(key_share=True)
_KEY = select(subjects.c.id).where(_IS_NAMED)

delete = _SUBJECTS.delete  # the foreign keys delete or unlink the rest


def find(db: Connection, gallery_id: int, external_id: str) -> FullSubjectRow | None:
    return _FULL.first(db, _FIND, gallery_id=gallery_id, external_id=external_id)


def get(db: Connection, gallery_id: int, external_id: str) -> FullSubjectRow:
    subject = find(db, gallery_id, external_id)
    if subject is None:
        raise NotFoundError(f"There is no subject {external_id!r}.")
    return subject


def hold(db: Connection, key: int) -> SubjectRow | None:
    """Read a subject, and lock its row until the transaction ends."""
    return _SUBJECTS.first(db, _HOLD, key=key)


def by_key(db: Connection, key: int) -> FullSubjectRow | None:
    return _FULL.find(db, key)


def key_of(db: Connection, gallery_id: int, external_id: str) -> int | None:
    return db.scalars(_KEY, {"gallery_id": gallery_id, "external_id": external_id}).first()


def create(db: Connection, gallery_id: int, external_id: str) -> FullSubjectRow:
    _SUBJECTS.insert(
        db,
        gallery_id=gallery_id,
        external_id=external_id,
        search_text=_search_text(external_id, None),
        created_at=now(),
        last_active_at=now(),
    )
    return get(db, gallery_id, external_id)


def update(db: Connection, subject: SubjectRow, **values: object) -> None:
    if "name" in values:
        values["search_text"] = _search_text(subject.external_id, values["name"])
    _SUBJECTS.update(db, subject.id, **values)


def page(
    db: Connection, gallery_id: int, search: str | None, suspended: bool | None, window: Window
) -> Rows[FullSubjectRow]:
    query = _FULL.select.where(subjects.c.gallery_id == gallery_id)
    for word in (search or "").casefold().split():
        query = query.where(subjects.c.search_text.contains(word, autoescape=True))
    if suspended is not None:
        query = query.where(subjects.c.suspended == suspended)
    return _FULL.page(db, query, subjects.c.external_id, window, newest_first=False)


def ended(db: Connection, gallery_id: int, limit: int) -> Sequence[SubjectRow]:
    # `+ 0` keeps the planner off the gallery's indexes, which would have it read every subject.
    is_due = (subjects.c.gallery_id + 0 == gallery_id) & (subjects.c.erase_at <= now())
    return _SUBJECTS.all(db, _SUBJECTS.select.where(is_due).limit(limit))


def idle(db: Connection, gallery_id: int, since: datetime, limit: int) -> Sequence[SubjectRow]:
    is_idle = (subjects.c.gallery_id == gallery_id) & (subjects.c.last_active_at <= since)
    return _SUBJECTS.all(db, _SUBJECTS.select.where(is_idle).limit(limit))


def postpone_idleness(db: Connection, by: timedelta) -> None:
    """Move every subject's last activity forward, in the galleries that erase idle subjects."""
    query = select(subjects.c.id, subjects.c.last_active_at).join(galleries)
    query = query.where(galleries.c.erase_after_idle_days.is_not(None))
    postpone = subjects.update().where(subjects.c.id == bindparam("key"))
    for batch in scan.batches(db, subjects, query):
        db.execute(postpone, [{"key": key, "last_active_at": at + by} for key, at in batch])


def _search_text(external_id: str, name: object) -> str:
    return f"{external_id} {name or ''}".casefold()


def scrub(database: Database) -> None:
    """Leave nothing of deleted subjects in the database's file."""
    database.rewrite(subjects)
