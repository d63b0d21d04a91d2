"""What webhooks and MQTT share: taking due messages from the outbox, and noting how they fared."""

import json
import random
import socket
import ssl
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from knuckleid.clock import now
from knuckleid.errors import SetupError
from knuckleid.schemas import DeliveryStatus, Event, EventType
from knuckleid.services.installation import Installation
from knuckleid.services.tokens import Match, unique_event_id
from knuckleid.storage import deliveries, events
from knuckleid.storage.deliveries import DeliveryRow
from knuckleid.storage.events import EventRow

POLL_SECONDS = 0.05
SEND_SECONDS = 5.0  # the longest that one attempt may take
# A match is not sent in its last second, which it may need to arrive.
_TRANSIT = timedelta(seconds=1)
_LEASE = timedelta(seconds=3 * SEND_SECONDS)
_FIRST_RETRY_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 3600
# Closing then discards what is unsent. Else the kernel would go on trying, and a match could
# arrive long after it expired.
ABORT_ON_CLOSE = (socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


@dataclass(frozen=True)
class Message:
    delivery: DeliveryRow
    event: Event
    data: dict[str, Any]

    @property
    def id(self) -> str:
        return unique_event_id(self.event.id, self.event.at)

    @property
    def seconds_left(self) -> float:
        return (self.delivery.expires_at - _TRANSIT - now()).total_seconds()

    def body(self, **more: object) -> bytes:
        """The payload that Standard Webhooks recommends."""
        envelope = {"type": self.event.type, "timestamp": self.data["at"], "data": self.data}
        return json.dumps(envelope | more).encode()


@dataclass(frozen=True)
class SendResult:
    """How one attempt to send a message ended."""

    message: Message
    result: str | None = None  # None if it had expired, and was not tried
    is_delivered: bool = False


@cache  # loading the system's roots takes 20 ms
def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """Trusts the system's certificate authorities, and those in that file."""
    context = ssl.create_default_context()
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            raise SetupError(f"KNUCKLEID_CA_FILE must hold PEM certificates: {error}") from None
    return context


def due_targets(installation: Installation) -> Sequence[int | None]:
    with installation.database.read() as db:
        return deliveries.due_targets(db)


def claim(installation: Installation, webhook_id: int | None, limit: int) -> list[Message]:
    """Take due messages. They are made now, from the log, so the outbox itself names nobody."""
    with installation.database.write(durable=False) as db:
        claimed = deliveries.claim(db, webhook_id, now() + _LEASE, limit)
    with installation.database.read() as db:
        found = events.by_id(db, [delivery.event_id for delivery in claimed])
    return [
        _message(installation, delivery, event)
        for delivery in claimed
        if (event := found.get(delivery.event_id)) and not _is_orphaned_match(event)
    ]


def settle(installation: Installation, outcomes: Sequence[SendResult]) -> None:
    values = [_new_values(outcome) for outcome in outcomes]
    with installation.database.write(durable=False) as db:
        deliveries.settle(db, values)


def _is_orphaned_match(event: EventRow) -> bool:
    """Whether it is a match whose subject was erased after the claim, which cancels it."""
    return event.type == EventType.MATCH and event.subject_id is None


def _message(installation: Installation, delivery: DeliveryRow, row: EventRow) -> Message:
    event = Event.model_validate(row)
    data = event.model_dump(mode="json", exclude={"score", "subject_name", "type"})
    if event.type is EventType.MATCH:
        assert row.gallery and row.subject_id and row.operation
        assert row.key_id and row.key_name and row.key_role
        match = Match(
            event_id=row.id,
            at=row.at,
            expires_at=delivery.expires_at,
            gallery=row.gallery,
            subject_id=row.subject_id,
            operation=row.operation,
            key_id=row.key_id,
            key_name=row.key_name,
            key_role=row.key_role,
            live=bool(row.live),
            exempt=row.detail == {"liveness": "exempt"},
        )
        data["token"] = installation.signer.sign(match)
        data["expires_at"] = match.expires_at.strftime("%Y-%m-%dT%H:%M:%SZ")
    return Message(delivery, event, data)


def _new_values(outcome: SendResult) -> dict[str, object]:
    delivery = outcome.message.delivery
    was_tried = outcome.result is not None
    # The jitter keeps a receiver that comes back from getting every retry at once.
    backoff = min(_FIRST_RETRY_SECONDS * 2.0 ** min(delivery.attempts, 20), _LONGEST_RETRY_SECONDS)
    wait = backoff * random.uniform(1, 1.25)
    status, next_attempt_at = DeliveryStatus.EXPIRED, None
    if outcome.is_delivered:
        status = DeliveryStatus.DELIVERED
    elif wait < outcome.message.seconds_left:
        status, next_attempt_at = DeliveryStatus.PENDING, now() + timedelta(seconds=wait)
    return {
        "delivery_id": delivery.id,
        "status": status,
        "next_attempt_at": next_attempt_at,
        "attempts": delivery.attempts + was_tried,
        "last_attempt_at": now() if was_tried else delivery.last_attempt_at,
        "last_result": outcome.result or delivery.last_result,
    }
