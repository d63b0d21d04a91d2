"""Subjects. `external_id` is the id that users choose; `id` is the key that other tables hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.storage.database import Database
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import attempts, samples, subjects
from knuckleid.text import canonical, searchable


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
    liveness_exempt: bool


@dataclass(frozen=True)
class FullSubjectRow(SubjectRow):
    """A subject, with all that an operator sees."""

    missing_from_list: bool
    earlier_consents: list[dict[str, Any]]
    metadata: dict[str, Any]
    samples: int
    failures: int | None  # in a row, at doors
    waits_until: datetime | None  # after the last of them
    created_at: datetime


_BATCH = 1000
_IN_GALLERY = subjects.c.gallery_id == bindparam("gallery_id")
_IS_NAMED = _IN_GALLERY & (subjects.c.canonical_id == bindparam("canonical_id"))
# Of lookalike ids that an older version let in, each is found by its exact spelling.
_EXACT_FIRST = subjects.c.external_id != bindparam("external_id"), subjects.c.id
_SAMPLE_COUNT = select(func.count()).where(samples.c.subject_key == subjects.c.id).scalar_subquery()
_IS_THEIR_LOCKOUT = attempts.c.subject_key == subjects.c.id
_SUBJECTS = Entity(SubjectRow, subjects)
_FULL = Entity(
    FullSubjectRow,
    subjects,
    samples=_SAMPLE_COUNT,
    failures=select(attempts.c.failures).where(_IS_THEIR_LOCKOUT).scalar_subquery(),
    waits_until=select(attempts.c.until).where(_IS_THEIR_LOCKOUT).scalar_subquery(),
)
_FIND = _FULL.select.where(_IS_NAMED).order_by(*_EXACT_FIRST)
_HOLD = _SUBJECTS.select.where(subjects.c.id == bindparam("key")).with_for_update(key_share=True)
_KEY = select(subjects.c.id).where(_IS_NAMED).order_by(*_EXACT_FIRST)

delete = _SUBJECTS.delete  # the foreign keys delete or unlink the rest


def find(db: Connection, gallery_id: int, external_id: str) -> FullSubjectRow | None:
    return _FULL.first(db, _FIND, gallery_id=gallery_id, **_spellings(external_id))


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
    return db.scalars(_KEY, {"gallery_id": gallery_id, **_spellings(external_id)}).first()


def create(db: Connection, gallery_id: int, external_id: str) -> FullSubjectRow:
    _SUBJECTS.insert(
        db,
        gallery_id=gallery_id,
        **_spellings(external_id),
        search_text=_search_text(external_id, None),
        created_at=now(),
        last_active_at=now(),
    )
    return get(db, gallery_id, external_id)


def update(db: Connection, subject: SubjectRow, **values: object) -> None:
    if values.keys() & {"external_id", "name"}:
        external_id = str(values.get("external_id", subject.external_id))
        values |= _spellings(external_id)
        values["search_text"] = _search_text(external_id, values.get("name", subject.name))
    _SUBJECTS.update(db, subject.id, **values)


def page(
    db: Connection, gallery_id: int, search: str | None, suspended: bool | None, window: Window
) -> Rows[FullSubjectRow]:
    query = _FULL.select.where(subjects.c.gallery_id == gallery_id)
    for word in searchable(search or "").split():
        query = query.where(subjects.c.search_text.contains(word, autoescape=True))
    if suspended is not None:
        query = query.where(subjects.c.suspended == suspended)
    return _FULL.page(db, query, subjects.c.external_id, window, newest_first=False)


def every(
    db: Connection,
    gallery_id: int,
    search: str | None = None,
    suspended: bool | None = None,
    after: int | str | None = None,
) -> Iterator[FullSubjectRow]:
    """All that `page` would list after that id, read a batch at a time."""
    while found := page(db, gallery_id, search, suspended, Window(after, _BATCH)).records:
        yield from found
        after = found[-1].external_id


def ended(db: Connection, gallery_id: int, by: datetime, limit: int) -> Sequence[SubjectRow]:
    # `+ 0` keeps the planner off the gallery's indexes, which would have it read every subject.
    is_due = (subjects.c.gallery_id + 0 == gallery_id) & (subjects.c.erase_at <= by)
    return _SUBJECTS.all(db, _SUBJECTS.select.where(is_due).limit(limit))


def idle(db: Connection, gallery_id: int, since: datetime, limit: int) -> Sequence[SubjectRow]:
    is_idle = (subjects.c.gallery_id == gallery_id) & (subjects.c.last_active_at <= since)
    return _SUBJECTS.all(db, _SUBJECTS.select.where(is_idle).limit(limit))


def _spellings(external_id: str) -> dict[str, str]:
    return {"external_id": external_id, "canonical_id": canonical(external_id)}


def _search_text(external_id: str, name: object) -> str:
    return searchable(f"{external_id} {name or ''}")


def scrub(database: Database) -> None:
    """Leave nothing of deleted subjects in the database's file."""
    database.rewrite(subjects)
