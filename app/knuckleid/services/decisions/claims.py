"""Whom a verify is against: a subject by their id, or the holder of a card."""

from dataclasses import dataclass

from sqlalchemy import Connection

from knuckleid.labels import card_number
from knuckleid.schemas import Refusal
from knuckleid.services import cards
from knuckleid.services.audit import Actor
from knuckleid.storage import subjects
from knuckleid.storage.subjects import SubjectRow
from knuckleid.text import canonical


@dataclass(frozen=True)
class Claim:
    """An id or a card, as a door presents it. It may lead to nobody."""

    text: str
    is_card: bool = False

    @property
    def identity(self) -> str:
        """The same for every way to write it."""
        return f"card {card_number(self.text)}" if self.is_card else f"id {canonical(self.text)}"

    def subject_key(self, db: Connection, actor: Actor) -> int | None:
        if self.is_card:
            return cards.holder_key(db, actor, self.text)
        return subjects.key_of(db, actor.gallery_id, self.text)

    def refusal(self, subject: SubjectRow | None) -> Refusal | None:
        """Whether it leads to nobody, or is a card that was withdrawn during the matching."""
        if self.is_card:
            return None if subject and cards.as_held(subject, self.text) else Refusal.UNKNOWN_CARD
        return None if subject else Refusal.UNKNOWN_SUBJECT


@dataclass(frozen=True)
class Attempt:
    """An identify, or a verify whose claim has been looked up."""

    claim: Claim | None = None
    claimed_key: int | None = None  # None too for a claim that leads to nobody

    @property
    def operation(self) -> str:
        return "verify" if self.claim else "identify"
