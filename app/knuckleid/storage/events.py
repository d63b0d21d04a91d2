"""The audit log."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, case, func, select

from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import events, galleries, keys, subjects
from knuckleid.text import canonical


@dataclass(frozen=True)
class EventRow:
    """An entry of the audit log, with the names of what it points to."""

    id: int
    at: datetime
    type: str
    gallery: str | None
    subject_id: str | None
    key_id: int | None
    key_name: str | None
    key_role: str | None
    model_id: int | None
    operation: str | None
    reason: str | None
    score: float | None
    detail: dict[str, Any] | None
    subject_name: str | None
    door: str | None
    live: bool | None


_INSERT = events.insert().returning(events.c.id)
_EVENTS = Entity(
    EventRow,
    events,
    gallery=func.coalesce(galleries.c.name, events.c.deleted_gallery),
    subject_id=subjects.c.external_id,
    key_name=keys.c.name,
    key_role=keys.c.role,
    subject_name=subjects.c.name,
    door=case((keys.c.role == "door", keys.c.name)),
)
_DESCRIBED = (
    _EVENTS.select.outerjoin(galleries, galleries.c.id == events.c.gallery_id)
    .outerjoin(subjects, subjects.c.id == events.c.subject_key)
    .outerjoin(keys, keys.c.id == events.c.key_id)
)


def add(db: Connection, values: Mapping[str, object]) -> int:
    return int(db.scalars(_INSERT, values).one())


def by_id(db: Connection, event_ids: Collection[int]) -> dict[int, EventRow]:
    found = _EVENTS.all(db, _DESCRIBED.where(events.c.id.in_(event_ids)))
    return {event.id: event for event in found}


def of_subject(db: Connection, subject_key: int, window: Window) -> Rows[EventRow]:
    query = _DESCRIBED.where(events.c.subject_key == subject_key)
    return _EVENTS.page(db, query, events.c.id, window, newest_first=False)


def page_of_types(
    db: Connection, subject_key: int, types: Collection[str], window: Window
) -> Rows[EventRow]:
    query = _DESCRIBED.where(events.c.subject_key == subject_key, events.c.type.in_(types))
    return _EVENTS.page(db, query, events.c.id, window, newest_first=True)


def keep_gallery_name(db: Connection, gallery_id: int, name: str) -> None:
    """Label a gallery's events before it is deleted."""
    theirs = events.update().where(events.c.gallery_id == gallery_id)
    db.execute(theirs.values(deleted_gallery=name, gallery_id=None))


def page(
    db: Connection,
    window: Window,
    subject_id: str | None,
    door: str | None,
    since: datetime | None,
    until: datetime | None,
    **equal: object,
) -> Rows[EventRow]:
    """A page of the log. `equal` gives the value that a column must have; None allows any."""
    query = _DESCRIBED.where(*(events.c[n] == v for n, v in equal.items() if v is not None))
    if subject_id:
        namesakes = select(subjects.c.id).where(
            subjects.c.gallery_id.in_(select(galleries.c.id)),  # which lets it use their index
            subjects.c.canonical_id == canonical(subject_id),
        )
        query = query.where(events.c.subject_key.in_(db.scalars(namesakes).all()))
    if door:
        its_keys = select(keys.c.id).where(keys.c.role == "door", keys.c.name == door)
        query = query.where(events.c.key_id.in_(db.scalars(its_keys).all()))
    if since:
        query = query.where(events.c.at >= since)
    if until:
        query = query.where(events.c.at < until)
    return _EVENTS.page(db, query, events.c.id, window, newest_first=True)
