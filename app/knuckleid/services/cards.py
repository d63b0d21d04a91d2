"""Cards: each has one holder in a gallery, however its number is written."""

from collections.abc import Sequence

from sqlalchemy import Connection

from knuckleid.errors import ConflictError
from knuckleid.labels import card_number
from knuckleid.services.audit import Actor
from knuckleid.storage import cards, subjects
from knuckleid.storage.subjects import SubjectRow


def digest(actor: Actor, card: str) -> bytes:
    return actor.installation.digest("card", actor.gallery_id, card_number(card))


def holder_key(db: Connection, actor: Actor, card: str) -> int | None:
    return cards.holder(db, digest(actor, card))


def as_held(subject: SubjectRow, card: str) -> str | None:
    """The card as it is written in the subject's list. None if they do not hold it."""
    return next((own for own in subject.cards if card_number(own) == card_number(card)), None)


def assign(db: Connection, actor: Actor, subject: SubjectRow, held: Sequence[str]) -> None:
    """Make these the cards that lead to the subject. The gallery must be locked."""
    for card in held:
        key = holder_key(db, actor, card)
        if key and key != subject.id and (other := subjects.hold(db, key)):
            message = f"The card {card} belongs to {other.external_id!r}. Withdraw it first."
            raise ConflictError(message, subject_id=other.external_id)
    cards.replace(db, subject.id, [digest(actor, card) for card in held])
