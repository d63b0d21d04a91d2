"""Subjects, with their consent, samples and erasure."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.decisions import OfFinger
from knuckleid.schemas.events import Event
from knuckleid.schemas.fields import (
    Cards,
    Count,
    GalleryName,
    Groups,
    Id,
    Metadata,
    Moment,
    Png,
    Quality,
    SubjectId,
    SubjectName,
)

Statement = Annotated[
    str,
    Field(
        min_length=1,
        max_length=4000,
        description="What was agreed to: the text itself, or the form's name and version.",
        examples=["Consent form v2, signed on paper"],
    ),
]


class Standing(StrEnum):
    """Whether a subject would be let in. Only `enrolled` would, where a door's rules allow."""

    ENROLLED = "enrolled"
    NOT_ENROLLED = "not_enrolled"
    SUSPENDED = "suspended"
    NOT_YET_VALID = "not_yet_valid"
    EXPIRED = "expired"
    NO_CONSENT = "no_consent"
    LOCKED = "locked"  # out, after failed attempts


class Standings(Output):
    counts: dict[Standing, int] = Field(examples=[{"enrolled": 3}])
    without_consent: Count = Field(description="How many `require_consent` would shut out.")


class NewConsent(Input):
    statement: Statement
    given_at: Moment | None = Field(None, description="Now, if left out.", examples=[None])


class Consent(Output):
    statement: str = Field(examples=["Consent form v2, signed on paper"])
    given_at: Moment
    withdrawn_at: Moment | None = None


class SubjectDetails(Input):
    name: SubjectName | None = None
    metadata: Metadata = Field(default_factory=dict)
    suspended: bool = False
    valid_from: Moment | None = Field(None, examples=[None])
    valid_until: Moment | None = None
    erase_at: Moment | None = Field(None, description="When to erase the subject by itself.")
    groups: Groups = Field(default_factory=list, description="Replaces the subject's groups.")
    cards: Cards = Field(default_factory=list, description="Replaces the subject's cards.")


class SubjectChange(SubjectDetails):
    """Fields that are left out stay as they are. Null clears one."""

    id: SubjectId | None = Field(None, description="A new id. All else stays with the subject.")
    liveness_exempt: bool = Field(False, description="Only an admin key may change it.")


class NewSubject(SubjectDetails):
    id: SubjectId


class Subject(Output):
    id: SubjectId
    name: SubjectName | None
    metadata: Metadata
    suspended: bool
    missing_from_list: bool = Field(description="Suspended by a member list, until one names them.")
    valid_from: Moment | None
    valid_until: Moment | None
    erase_at: Moment | None
    groups: Groups
    cards: Cards
    liveness_exempt: bool = Field(description="With their card, they need not move their fingers.")
    standing: Standing
    consent: Consent | None
    earlier_consents: list[Consent] = Field(description="Oldest first.", examples=[[]])
    samples: Count
    created_at: Moment
    last_active_at: Moment = Field(description="The last enrolment or match, to the minute.")


class Sample(OfFinger):
    id: Id
    quality: Quality
    created_at: Moment


class EnrolmentDetails(SubjectDetails):
    """What an enrolment may carry beside its images."""

    consent: Statement | None = None
    unless_erased: bool = Field(False, description="Refuse an id that has ever been erased.")


class SkippedImage(Output):
    image: Count = Field(description="Its place in the request, counted from 0.")
    reason: str = Field(examples=["blurred"])
    advice: str = Field(examples=["The picture is blurred."])


class Enrolment(Output):
    subject_id: SubjectId
    added: Count = Field(description="How many of the samples are new.")
    samples: list[Sample] = Field(description="One for each knuckle in the images.")
    skipped: list[SkippedImage] = Field([], description="Only with `skip_unusable`.")


class Erasure(Output):
    id: Id
    status: Literal["pending", "complete"]
    cause: Literal["request", "end_date", "idle"]
    requested_at: Moment
    completed_at: Moment | None = Field(examples=[None])
    waiting_for: Literal["training", "worker"] | None = Field(
        description="A training that replaces the models that saw the person, or the worker."
    )
    next_training_at: Moment | None = Field(
        description="When one starts by itself, if the last was cancelled or failed.",
        examples=[None],
    )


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
