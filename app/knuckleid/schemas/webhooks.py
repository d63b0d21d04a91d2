"""Webhooks and their deliveries."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, WithJsonSchema

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.events import EventType
from knuckleid.schemas.fields import Count, Id, Moment

# A webhook belongs to a gallery, and these happen outside the life of any one.
_NEVER_SENT = {
    EventType.GALLERY_CREATED,
    EventType.GALLERY_DELETED,
    EventType.KEY_CREATED,
    EventType.KEY_REVOKED,
    EventType.BACKUP_RESTORED,
    EventType.ENCRYPTION_ROTATED,
}


def _sent(kind: EventType) -> EventType:
    if kind in _NEVER_SENT:
        raise ValueError(f"{kind} is not sent to a gallery's webhooks; read it from /v1/events")
    return kind


_SentType = Annotated[
    EventType,
    AfterValidator(_sent),
    WithJsonSchema({"type": "string", "enum": [it for it in EventType if it not in _NEVER_SENT]}),
]


class DeliveryStatus(StrEnum):
    DELIVERED = "delivered"
    PENDING = "pending"
    EXPIRED = "expired"
    CANCELLED = "cancelled"


class NewWebhook(Input):
    url: HttpUrl = Field(examples=["https://doors.example/knuckleid"])
    event_types: Annotated[list[_SentType], Field(min_length=1, max_length=100)] | None = Field(
        None, description="All, if left out."
    )


class Webhook(Output):
    id: Id
    url: str = Field(examples=["https://doors.example/knuckleid"])
    event_types: list[EventType] | None
    enabled: bool = Field(description="False once the receiver has said 410.", examples=[True])
    health: Literal["ok", "failing", "untried", "disabled"] = Field(description="By its last try.")
    last_attempt_at: Moment | None
    last_result: str | None = Field(examples=["HTTP 204"])
    pending: Count = Field(description="Deliveries that are waiting.")
    created_at: Moment


class CreatedWebhook(Webhook):
    secret: str = Field(description="Shown only this once.", examples=["whsec_ZXhhbXBsZQ=="])


class Delivery(Output):
    id: Id
    event_id: Id
    event_type: EventType
    status: DeliveryStatus
    attempts: Count
    last_attempt_at: Moment | None
    last_result: str | None = Field(examples=["HTTP 204"])
    next_attempt_at: Moment | None = Field(examples=[None])
    expires_at: Moment
