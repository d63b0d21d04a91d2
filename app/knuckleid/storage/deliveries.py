"""The outbox, which is also the delivery log. A row with no webhook is for the MQTT broker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from sqlalchemy import Connection, Text, bindparam, func, select

from knuckleid.clock import now
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import deliveries, events, webhooks


@dataclass(frozen=True)
class DeliveryRow:
    """One event on its way to one receiver."""

    id: int
    event_id: int
    status: str
    attempts: int
    next_attempt_at: datetime | None
    expires_at: datetime
    last_attempt_at: datetime | None
    last_result: str | None


@dataclass(frozen=True)
class LoggedDeliveryRow(DeliveryRow):
    """A delivery as the log shows it."""

    event_type: str


_DELIVERIES = Entity(DeliveryRow, deliveries)
_LOG = Entity(LoggedDeliveryRow, deliveries, event_type=events.c.type)

_TIMING = ("event_id", "next_attempt_at", "expires_at")
_SUBSCRIBERS = (
    select(webhooks.c.id, *(bindparam(name, type_=deliveries.c[name].type) for name in _TIMING))
    .where(
        webhooks.c.gallery_id == bindparam("gallery_id"),
        webhooks.c.enabled,
        webhooks.c.event_types.is_(None)
        | webhooks.c.event_types.contains(bindparam("listed_type", type_=Text)),
    )
    .with_for_update(read=True, key_share=True)
)
_TO_WEBHOOKS = deliveries.insert().from_select(["webhook_id", *_TIMING], _SUBSCRIBERS)
_TO_BROKER = deliveries.insert()
_PENDING = deliveries.update().where(deliveries.c.status == "pending")
_SETTLE = _PENDING.where(deliveries.c.id == bindparam("delivery_id"))
_CANCEL = _PENDING.values(status="cancelled", next_attempt_at=None)
_DUE_WEBHOOKS = select(deliveries.c.webhook_id + 0).distinct()  # `+ 0`: see `claim`
_DUE_WEBHOOKS = _DUE_WEBHOOKS.where(deliveries.c.next_attempt_at <= bindparam("now"))


def queue(
    db: Connection,
    event_id: int,
    event_type: str,
    gallery_id: int | None,
    expires_at: datetime,
    *,
    to_broker: bool,
) -> None:
    timing = {"event_id": event_id, "next_attempt_at": now(), "expires_at": expires_at}
    db.execute(_TO_WEBHOOKS, timing | {"gallery_id": gallery_id, "listed_type": f",{event_type},"})
    if to_broker:
        db.execute(_TO_BROKER, timing)


def count_pending(db: Connection) -> int:
    return db.scalars(select(func.count()).where(deliveries.c.next_attempt_at.is_not(None))).one()


def count_pending_for(db: Connection, webhook_id: int) -> int:
    is_waiting = (deliveries.c.webhook_id + 0 == webhook_id) & deliveries.c.next_attempt_at.is_not(
        None
    )
    return db.scalars(select(func.count()).where(is_waiting)).one()


def last_tried(db: Connection, webhook_id: int) -> DeliveryRow | None:
    """Among the newest that were tried, so that the whole log need not be read."""
    was_tried = (deliveries.c.webhook_id == webhook_id) & (deliveries.c.attempts > 0)
    query = _DELIVERIES.select.where(was_tried).order_by(deliveries.c.id.desc()).limit(100)
    return max(_DELIVERIES.all(db, query), key=attrgetter("last_attempt_at"), default=None)


def due_targets(db: Connection) -> Sequence[int | None]:
    return db.scalars(_DUE_WEBHOOKS, {"now": now()}).all()


def claim(db: Connection, webhook_id: int | None, until: datetime, limit: int) -> list[DeliveryRow]:
    """Lease some due deliveries until that time. Matches expire soonest, and so go first."""
    # `+ 0` keeps the planner on the small index of pending rows, and off the webhook's whole log.
    is_due = (deliveries.c.webhook_id + 0 == webhook_id) & (deliveries.c.next_attempt_at <= now())
    due = select(deliveries.c.id).where(is_due).order_by(deliveries.c.expires_at).limit(limit)
    chosen = db.scalars(due.with_for_update(skip_locked=True)).all()
    statement = deliveries.update().where(deliveries.c.id.in_(chosen)).values(next_attempt_at=until)
    claimed = _DELIVERIES.all(db, statement.returning(*_DELIVERIES.columns))
    return sorted(claimed, key=lambda row: row.id)


def settle(db: Connection, results: Sequence[Mapping[str, object]]) -> None:
    """Store how attempts ended. Each result holds a `delivery_id` and its new values."""
    if results:
        db.execute(_SETTLE, results)


def cancel_for_subject(db: Connection, subject_key: int) -> None:
    theirs = select(events.c.id).where(events.c.subject_key == subject_key)
    db.execute(_CANCEL.where(deliveries.c.event_id.in_(theirs)))


def cancel_for_gallery(db: Connection, gallery_id: int) -> None:
    its = select(events.c.id).where(events.c.gallery_id == gallery_id)
    db.execute(_CANCEL.where(deliveries.c.event_id.in_(its)))


def cancel_for_type(db: Connection, event_type: str) -> None:
    its = select(events.c.id).where(events.c.type == event_type)
    db.execute(_CANCEL.where(deliveries.c.event_id.in_(its)))


def pending_after(db: Connection, event_type: str, moment: datetime) -> Sequence[int]:
    """The ids of the pending deliveries of such events that are dated after the moment."""
    its = select(events.c.id).where(events.c.at > moment, events.c.type == event_type)
    is_wanted = deliveries.c.event_id.in_(its) & (deliveries.c.status == "pending")
    return db.scalars(select(deliveries.c.id).where(is_wanted).limit(1000)).all()


def cancel(db: Connection, delivery_ids: Sequence[int]) -> None:
    db.execute(_CANCEL.where(deliveries.c.id.in_(delivery_ids)))


def cancel_for_webhook(db: Connection, webhook_id: int) -> None:
    db.execute(_CANCEL.where(deliveries.c.webhook_id == webhook_id))


def page(
    db: Connection, webhook_id: int, status: str | None, window: Window
) -> Rows[LoggedDeliveryRow]:
    query = _LOG.select.join(events)
    query = query.where(deliveries.c.webhook_id == webhook_id)
    if status:
        query = query.where(deliveries.c.status == status)
    return _LOG.page(db, query, deliveries.c.id, window, newest_first=True)
