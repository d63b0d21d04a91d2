"""The answers of identify, verify, compare and inspect."""

from enum import StrEnum
from typing import Any

from pydantic import Field

from knuckleid.anatomy import FingerName, Side
from knuckleid.schemas.base import Output
from knuckleid.schemas.fields import (
    Card,
    Fraction,
    Id,
    Outline,
    Png,
    Quality,
    Score,
    SubjectId,
    SubjectName,
)


class Decision(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    RETAKE = "retake"


class Refusal(StrEnum):
    """Why a decision is `no_match`."""

    BELOW_THRESHOLD = "below_threshold"
    AMBIGUOUS = "ambiguous"
    UNKNOWN_SUBJECT = "unknown_subject"
    UNKNOWN_CARD = "unknown_card"
    SUSPENDED = "suspended"
    NOT_YET_VALID = "not_yet_valid"
    EXPIRED = "expired"
    NO_CONSENT = "no_consent"
    REPLAY = "replay"
    NOT_IN_GROUP = "not_in_group"
    OUTSIDE_HOURS = "outside_hours"
    LOCKED = "locked"
    NOT_LIVE = "not_live"
    NOT_ENROLLED = "not_enrolled"  # only where admission is checked without a picture


class PublicKeys(Output):
    keys: list[dict[str, str]] = Field(
        examples=[[{"kty": "OKP", "crv": "Ed25519", "alg": "EdDSA", "kid": "5f1c", "x": "11qY"}]]
    )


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
    name: SubjectName | None = Field(None, description="A match's, unless the door is set not to.")
    card: Card | None = Field(None, description="Likewise: the one presented, else their first.")
    live: bool = Field(False, description="Whether the hand passed the live check.")
    event_id: Id | None = None
    token: str | None = Field(None, description="A match's signed JWT.", examples=["eyJhbGciOi"])
    candidates: list[Candidate] | None = _FOR_ADMINS
    explanation: Explanation | None = _FOR_ADMINS


class OfFinger(Output):
    """Both are null for a scanner's crop and for a close-up."""

    hand: Side | None = None
    finger: FingerName | None = None


class FoundKnuckle(OfFinger):
    outline: Outline
    quality: Quality


class Inspection(Output):
    usable: bool = Field(examples=[True])
    reason: str | None = Field(examples=[None])
    advice: str | None = Field(examples=[None])
    width: int = Field(examples=[220])
    height: int = Field(examples=[110])
    knuckles: list[FoundKnuckle]
