"""Writing the audit log and, in the same transaction, the outbox."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.schemas import EventType
from knuckleid.services.installation import Installation
from knuckleid.storage import deliveries, events

DELIVERY_PERIOD = timedelta(days=3)


@dataclass(frozen=True)
class Actor:
    """Who acts on which gallery. With no key, it is the service itself."""

    installation: Installation
    gallery_id: int
    key_id: int | None = None

    def record(
        self,
        db: Connection,
        event_type: EventType,
        *,
        subject_key: int | None = None,
        model_id: int | None = None,
        **detail: object,
    ) -> None:
        """Log an event. `detail` outlives an erasure, so it must say nothing about a person."""
        record(
            db,
            self.installation,
            event_type,
            self.gallery_id,
            key_id=self.key_id,
            subject_key=subject_key,
            model_id=model_id,
            detail=detail or None,
        )


def record(
    db: Connection,
    installation: Installation,
    event_type: EventType,
    gallery_id: int | None,
    at: datetime | None = None,
    **columns: object,
) -> int:
    at = at or now()
    event_id = events.add(db, {"at": at, "type": event_type, "gallery_id": gallery_id, **columns})
    is_match = event_type is EventType.MATCH
    expires_at = match_expiry(installation, at) if is_match else at + DELIVERY_PERIOD
    to_broker = installation.settings.mqtt_url is not None
    deliveries.queue(db, event_id, event_type, gallery_id, expires_at, to_broker=to_broker)
    return event_id


def changes(row: object, values: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """The old and the new value of each field that `values` would change, for an event."""
    return {
        name: to_jsonable_python({"old": old, "new": new})
        for name, new in values.items()
        if (old := getattr(row, name)) != new
    }


def match_expiry(installation: Installation, at: datetime) -> datetime:
    """When a match at that time expires, in whole seconds as its token states it."""
    return at.replace(microsecond=0) + timedelta(seconds=installation.settings.token_seconds)
