"""Webhooks and their deliveries."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, HttpUrl

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.events import EventType
from knuckleid.schemas.fields import Count, Id, Moment


class DeliveryStatus(StrEnum):
    DELIVERED = "delivered"
    PENDING = "pending"
    EXPIRED = "expired"
    CANCELLED = "cancelled"


class NewWebhook(Input):
    url: HttpUrl = Field(examples=["https://doors.example/knuckleid"])
    event_types: Annotated[list[EventType], Field(min_length=1, max_length=100)] | None = Field(
        None, description="All, if left out."
    )


class Webhook(Output):
    id: Id
    url: str = Field(examples=["https://doors.example/knuckleid"])
    event_types: list[EventType] | None
    enabled: bool = Field(description="False once the receiver has said 410.", examples=[True])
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
