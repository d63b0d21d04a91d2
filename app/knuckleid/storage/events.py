"""The audit log."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from knuckleid.storage import rows
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import events, galleries, keys, subjects

_INSERT = events.insert().returning(events.c.id)
_DESCRIBED = (
    select(
        events,
        galleries.c.name.label("gallery"),
        subjects.c.external_id.label("subject_id"),
        keys.c.name.label("key_name"),
        keys.c.role.label("key_role"),
    )
    .outerjoin(galleries, galleries.c.id == events.c.gallery_id)
    .outerjoin(subjects, subjects.c.id == events.c.subject_key)
    .outerjoin(keys, keys.c.id == events.c.key_id)
)


def add(db: Connection, values: Mapping[str, object]) -> int:
    return int(db.scalars(_INSERT, values).one())


def by_id(db: Connection, event_ids: Collection[int]) -> dict[int, Record]:
    return {event.id: event for event in db.execute(_DESCRIBED.where(events.c.id.in_(event_ids)))}


def of_subject(db: Connection, subject_key: int) -> Sequence[Record]:
    query = _DESCRIBED.where(events.c.subject_key == subject_key)
    return db.execute(query.order_by(events.c.id)).all()


def page(
    db: Connection,
    window: Window,
    subject_id: str | None,
    since: datetime | None,
    until: datetime | None,
    **equal: object,
) -> Rows:
    """`equal` names columns and the value that each must have; None allows any."""
    query = _DESCRIBED.where(*(events.c[n] == v for n, v in equal.items() if v is not None))
    if subject_id:
        namesakes = select(subjects.c.id).where(
            subjects.c.gallery_id.in_(select(galleries.c.id)),  # which lets it use their index
            subjects.c.external_id == subject_id,
        )
        query = query.where(events.c.subject_key.in_(db.scalars(namesakes).all()))
    if since:
        query = query.where(events.c.at >= since)
    if until:
        query = query.where(events.c.at < until)
    return rows.page(db, query, events.c.id, window, newest_first=True)
