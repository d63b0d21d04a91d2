"""What the API takes and returns. Shared with the client, so it needs pydantic alone."""

import json
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, HttpUrl

MAX_IMAGES = 32
MAX_METADATA_BYTES = 16 * 1024
MAX_METADATA_DEPTH = 16
PAGE = 100
MAX_PAGE = 1000

Item = TypeVar("Item")


def _storable_time(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 9998:
        raise ValueError("the year must be from 1900 to 9998")
    return moment


def _is_deeper(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(levels == 0 or _is_deeper(each, levels - 1) for each in inner)


def _storable_json(value: dict[str, Any]) -> dict[str, Any]:
    if _is_deeper(value, MAX_METADATA_DEPTH):
        raise ValueError(f"it may be nested at most {MAX_METADATA_DEPTH} deep")
    if len(json.dumps(value, ensure_ascii=False, allow_nan=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"at most {MAX_METADATA_BYTES} bytes of JSON fit")
    return value


_ONE_LINE = r"^[^\x00-\x1f\x7f]*$"

Id = Annotated[int, Field(ge=1, le=2**53, examples=[7])]
Count = Annotated[int, Field(examples=[3])]
Fraction = Annotated[float, Field(examples=[0.5])]
Score = Annotated[float, Field(examples=[14.2])]
Moment = Annotated[
    AwareDatetime, AfterValidator(_storable_time), Field(examples=["2030-01-31T09:00:00Z"])
]
Line = Annotated[str, Field(max_length=200, pattern=_ONE_LINE)]
GalleryName = Annotated[
    str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$", examples=["default"])
]
# No slash, and not dots alone, because the id is a part of paths.
SubjectId = Annotated[
    str,
    Field(
        max_length=128,
        pattern=r"^\.*[^\x00-\x1f\x7f/.][^\x00-\x1f\x7f/]*$",
        examples=["employee-17"],
    ),
]
SubjectName = Annotated[Line, Field(examples=["Employee 17"])]
KeyName = Annotated[Line, Field(min_length=1, examples=["front-door"])]
Metadata = Annotated[
    dict[str, Any], AfterValidator(_storable_json), Field(examples=[{"team": "workshop"}])
]
Rate = Annotated[float, Field(ge=1e-9, le=0.05, examples=[0.001])]
Days = Annotated[float, Field(gt=0, le=36_500, examples=[365])]
Png = Annotated[str, Field(description="A PNG file in base64.", examples=["iVBORw0KGgo="])]
Quality = Annotated[dict[str, float], Field(examples=[{"brightness": 0.52}])]
Outline = Annotated[
    list[tuple[float, float]],
    Field(
        description="Four corners, in pixels of the upright picture.",
        examples=[[[0, 0], [220, 0], [220, 110], [0, 110]]],
    ),
]


class Role(StrEnum):
    DOOR = "door"
    ENROLLER = "enroller"
    ADMIN = "admin"


class Decision(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    RETAKE = "retake"


class Refusal(StrEnum):
    """Why a decision is `no_match`."""

    BELOW_THRESHOLD = "below_threshold"
    AMBIGUOUS = "ambiguous"
    UNKNOWN_SUBJECT = "unknown_subject"
    SUSPENDED = "suspended"
    NOT_YET_VALID = "not_yet_valid"
    EXPIRED = "expired"
    NO_CONSENT = "no_consent"
    REPLAY = "replay"


class TrainingStatus(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


class DeliveryStatus(StrEnum):
    DELIVERED = "delivered"
    PENDING = "pending"
    EXPIRED = "expired"
    CANCELLED = "cancelled"


class EventType(StrEnum):
    MATCH = "decision.match"
    NO_MATCH = "decision.no_match"
    RETAKE = "decision.retake"
    VERIFY_LOCKED = "verify.locked"
    IMAGES_COMPARED = "images.compared"
    SUBJECT_CREATED = "subject.created"
    SUBJECT_UPDATED = "subject.updated"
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
    KEY_CREATED = "key.created"
    KEY_REVOKED = "key.revoked"
    WEBHOOK_CREATED = "webhook.created"
    WEBHOOK_DISABLED = "webhook.disabled"
    WEBHOOK_DELETED = "webhook.deleted"
    BACKUP_RESTORED = "backup.restored"
    ENCRYPTION_ROTATED = "encryption.rotated"


class Input(BaseModel):
    # A misspelt "suspended" must be an error, not a door that stays open.
    model_config = ConfigDict(extra="forbid")


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(Output, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(
        description="Pass it as `cursor` for the next page. Null on the last.", examples=[None]
    )


class Problem(Output):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="For people.")
    image: int | None = Field(None, description="The image at fault, counted from 0.")
    reason: str | None = Field(None, description="Why that image is unusable.")
    subject_id: str | None = Field(None, description="Whom that image's knuckle belongs to.")


class Health(Output):
    status: Literal["ok"] = "ok"


class PublicKeys(Output):
    keys: list[dict[str, str]] = Field(
        examples=[[{"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "kid": "5f1c", "x": "11qY"}]]
    )


# Galleries


class GalleryChange(Input):
    """Fields that are left out stay as they are. Null restores the default."""

    identify_rate: Rate | None = None
    verify_rate: Rate | None = None
    require_consent: bool = False
    erase_after_idle_days: Days | None = None


class NewGallery(GalleryChange):
    name: GalleryName = Field(examples=["workshop"])


class Gallery(Output):
    name: GalleryName
    identify_rate: Rate = Field(description="The target false-accept rate of one search.")
    verify_rate: Rate = Field(description="The target false-accept rate of one verify.")
    require_consent: bool
    erase_after_idle_days: Days | None
    subjects: Count
    samples: Count
    created_at: Moment


# Subjects and samples


class NewConsent(Input):
    statement: str = Field(
        min_length=1,
        max_length=4000,
        description="What was agreed to: the text itself, or the form's name and version.",
        examples=["Consent form v2, signed on paper"],
    )
    given_at: Moment | None = Field(None, description="Now, if left out.", examples=[None])


class Consent(Output):
    statement: str = Field(examples=["Consent form v2, signed on paper"])
    given_at: Moment
    withdrawn_at: Moment | None = None


class SubjectChange(Input):
    """Fields that are left out stay as they are. Null clears one."""

    name: SubjectName | None = None
    metadata: Metadata = Field(default_factory=dict)
    suspended: bool = False
    valid_from: Moment | None = Field(None, examples=[None])
    valid_until: Moment | None = None
    erase_at: Moment | None = Field(None, description="When to erase the subject by itself.")


class NewSubject(SubjectChange):
    id: SubjectId


class Subject(Output):
    id: SubjectId
    name: SubjectName | None
    metadata: Metadata
    suspended: bool
    valid_from: Moment | None
    valid_until: Moment | None
    erase_at: Moment | None
    consent: Consent | None
    samples: Count
    created_at: Moment
    last_active_at: Moment = Field(description="The last enrolment or match, to the minute.")


class Sample(Output):
    id: Id
    quality: Quality
    created_at: Moment


class Enrolment(Output):
    subject_id: SubjectId
    added: Count = Field(description="How many of the samples are new.")
    samples: list[Sample] = Field(description="One for each knuckle in the images.")


class Erasure(Output):
    id: Id
    status: Literal["pending", "complete"]
    cause: Literal["request", "end_date", "idle"]
    requested_at: Moment
    completed_at: Moment | None = Field(examples=[None])


# Decisions


class Candidate(Output):
    subject_id: SubjectId
    sample_id: Id
    score: Score


class Block(Output):
    """A patch that both crops show. Centres and sizes are fractions of each crop."""

    probe_x: Fraction
    probe_y: Fraction
    reference_x: Fraction
    reference_y: Fraction
    width: Fraction
    height: Fraction
    strength: Fraction


class Explanation(Output):
    subject_id: SubjectId
    sample_id: Id
    probe: Png
    reference: Png
    blocks: list[Block]


_FOR_ADMINS: Any = Field(
    None, description="For admin keys only.", exclude_if=lambda value: value is None
)


class Verdict(Output):
    decision: Decision
    reason: str | None = Field(None, description="Why it is no match.", examples=[None])
    advice: str | None = Field(None, description="What to do for a retake.", examples=[None])
    score: Score | None = _FOR_ADMINS
    threshold: Score | None = _FOR_ADMINS


class Answer(Verdict):
    subject_id: SubjectId | None = Field(None, description="Null unless it is a match.")
    event_id: Id | None = None
    token: str | None = Field(None, description="A match's signed JWT.", examples=["eyJhbGciOi"])
    candidates: list[Candidate] | None = _FOR_ADMINS
    explanation: Explanation | None = _FOR_ADMINS


class FoundKnuckle(Output):
    outline: Outline
    quality: Quality


class Inspection(Output):
    usable: bool = Field(examples=[True])
    reason: str | None = Field(examples=[None])
    advice: str | None = Field(examples=[None])
    width: int = Field(examples=[220])
    height: int = Field(examples=[110])
    knuckles: list[FoundKnuckle]


# Training


class Training(Output):
    id: Id
    status: TrainingStatus
    cause: Literal["request", "changes", "erasure", "repair"]
    stage: str | None = Field(examples=[None])
    progress: float = Field(description="Of the whole job, from 0 to 1.", examples=[0])
    message: str | None = Field(description="How it ended, for people.", examples=[None])
    model_id: Id | None = Field(examples=[None])
    activated: bool
    created_at: Moment
    started_at: Moment | None = Field(examples=[None])
    finished_at: Moment | None = Field(examples=[None])


class Model(Output):
    id: Id
    active: bool = Field(examples=[True])
    trained: bool = Field(description="False for the built-in model.", examples=[True])
    features_total: int = Field(examples=[6])
    features_selected: int = Field(examples=[2])
    eigen_features: Count = Field(description="Features from this index on are Fisher features.")
    mask: list[int] = Field(description="1 for a kept feature.", examples=[[1, 0, 0, 1, 0, 0]])
    validation: dict[str, float] = Field(examples=[{"rank1": 0.99}])
    convergence: list[float] = Field(
        description="The best cost after each generation.", examples=[[0.31, 0.24, 0.22]]
    )
    created_at: Moment


# Keys


class NewKey(Input):
    name: KeyName
    role: Role
    galleries: Annotated[list[GalleryName], Field(min_length=1, max_length=100)] | None = Field(
        None, description="If left out: all for an admin key, `default` for the others."
    )
    expires_at: Moment | None = None


class Caller(Output):
    id: Id
    name: KeyName
    role: Role
    galleries: list[GalleryName] | None = Field(description="Null for all.")
    expires_at: Moment | None


class Key(Caller):
    created_at: Moment
    revoked_at: Moment | None = Field(examples=[None])


class CreatedKey(Key):
    key: str = Field(description="Shown only this once.", examples=["kid_example"])


# Events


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
    score: Score | None
    detail: dict[str, Any] | None = Field(examples=[None])


class EventFilter(Input):
    type: EventType | None = None
    subject_id: SubjectId | None = None
    key_id: Id | None = None
    operation: Literal["identify", "verify"] | None = None
    reason: Line | None = None
    since: Moment | None = None
    until: Moment | None = Field(None, description="Not included.")


class EventQuery(EventFilter):
    cursor: Id | None = Field(None, description="The `next_cursor` of the page before.")
    limit: int = Field(PAGE, ge=1, le=MAX_PAGE)


class NewWebhook(Input):
    url: HttpUrl = Field(examples=["https://doors.example.com/knuckleid"])
    event_types: Annotated[list[EventType], Field(min_length=1, max_length=100)] | None = Field(
        None, description="All, if left out."
    )


class Webhook(Output):
    id: Id
    url: str = Field(examples=["https://doors.example.com/knuckleid"])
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


class ExportedSample(Sample):
    crop: Png | None = Field(description="Null if it is damaged.")
    template: str | None = Field(description="In base64.", examples=["AQID"])


class SubjectExport(Output):
    """All that is held on a subject."""

    gallery: GalleryName
    exported_at: Moment
    subject: Subject
    samples: list[ExportedSample]
    events: list[Event]
