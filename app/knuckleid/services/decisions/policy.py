"""Whether a subject who has been recognised may come in."""

from datetime import datetime

from knuckleid.schemas import Refusal
from knuckleid.storage.rows import Record


def refusal(gallery: Record, subject: Record, at: datetime) -> Refusal | None:
    if subject.suspended:
        return Refusal.SUSPENDED
    if subject.valid_from and at < subject.valid_from:
        return Refusal.NOT_YET_VALID
    if any(end and at >= end for end in (subject.valid_until, subject.erase_at)):
        return Refusal.EXPIRED
    if lacks_consent(gallery, subject):
        return Refusal.NO_CONSENT
    return None


def lacks_consent(gallery: Record, subject: Record | None) -> bool:
    """A withdrawal counts even in a gallery that does not ask for consent."""
    if subject is None or subject.consent is None:
        return bool(gallery.require_consent)
    return subject.consent["withdrawn_at"] is not None
