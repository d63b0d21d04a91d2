"""The audit log."""

from enum import StrEnum
from typing import Any, Literal

from pydantic import Field

from knuckleid.schemas.base import MAX_PAGE, PAGE, Input, Output
from knuckleid.schemas.fields import (
    GalleryName,
    Id,
    KeyName,
    Line,
    Moment,
    Score,
    SubjectId,
    SubjectName,
)
from knuckleid.schemas.keys import Role
from knuckleid.schemas.time_zones import TimeZone


class EventType(StrEnum):
    MATCH = "decision.match"
    NO_MATCH = "decision.no_match"
    RETAKE = "decision.retake"
    BLOCKED = "attempt.blocked"
    VERIFY_LOCKED = "verify.locked"
    IMAGES_COMPARED = "images.compared"
    SUBJECT_CREATED = "subject.created"
    SUBJECT_UPDATED = "subject.updated"
    SUBJECT_UNLOCKED = "subject.unlocked"
    SUBJECT_EXPORTED = "subject.exported"
    SUBJECT_ERASED = "subject.erased"
    ERASURE_COMPLETED = "erasure.completed"
    CONSENT_RECORDED = "consent.recorded"
    CONSENT_WITHDRAWN = "consent.withdrawn"
    SAMPLES_ADDED = "samples.added"
    SAMPLE_DELETED = "sample.deleted"
    TRAINING_QUEUED = "training.queued"
    TRAINING_FINISHED = "training.finished"
    MODEL_ACTIVATED = "model.activated"
    GALLERY_CREATED = "gallery.created"
    GALLERY_UPDATED = "gallery.updated"
    GALLERY_DELETED = "gallery.deleted"
    DOOR_CREATED = "door.created"
    DOOR_UPDATED = "door.updated"
    DOOR_DELETED = "door.deleted"
    PAIRING_CREATED = "pairing.created"
    KEY_CREATED = "key.created"
    KEY_REVOKED = "key.revoked"
    WEBHOOK_CREATED = "webhook.created"
    WEBHOOK_DISABLED = "webhook.disabled"
    WEBHOOK_RESUMED = "webhook.resumed"
    WEBHOOK_DELETED = "webhook.deleted"
    BACKUP_RESTORED = "backup.restored"
    ENCRYPTION_ROTATED = "encryption.rotated"


class Event(Output):
    id: Id
    at: Moment
    type: EventType
    gallery: GalleryName | None
    subject_id: SubjectId | None = Field(description="Null once the subject is erased.")
    key_id: Id | None = Field(description="Null for the service itself and the command line.")
    key_name: KeyName | None
    key_role: Role | None
    model_id: Id | None
    operation: Literal["identify", "verify"] | None
    reason: str | None = Field(examples=[None])
    score: Score | None = Field(description="For admin keys only.")
    detail: dict[str, Any] | None = Field(examples=[None])
    subject_name: SubjectName | None = Field(description="As it is now.")
    door: KeyName | None = Field(description="The door whose key asked.")
    live: bool | None = Field(description="Of a decision: whether the hand passed the live check.")


class EventFilter(Input):
    type: EventType | None = None
    subject_id: SubjectId | None = None
    key_id: Id | None = None
    door: KeyName | None = None
    operation: Literal["identify", "verify"] | None = None
    reason: Line | None = None
    since: Moment | None = None
    until: Moment | None = Field(None, description="Not included.")
    time_zone: TimeZone | None = Field(None, description="To give the times in. Else UTC.")


class EventQuery(EventFilter):
    cursor: Id | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(PAGE, ge=1, le=MAX_PAGE)
