"""A gallery's rules: how sure a match must be, and whether that subject may come in."""

from datetime import datetime

from knuckleid.recognition.matching.decision import IDENTIFY_RATE, VERIFY_RATE
from knuckleid.schemas import Refusal
from knuckleid.services.consent_rule import lacks_consent
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.subjects import SubjectRow


def identify_rate(gallery: GalleryRow) -> float:
    return gallery.identify_rate or IDENTIFY_RATE


def verify_rate(gallery: GalleryRow) -> float:
    return gallery.verify_rate or VERIFY_RATE


def refusal(gallery: GalleryRow, subject: SubjectRow, at: datetime) -> Refusal | None:
    if subject.suspended:
        return Refusal.SUSPENDED
    if subject.valid_from and at < subject.valid_from:
        return Refusal.NOT_YET_VALID
    if any(end and at >= end for end in (subject.valid_until, subject.erase_at)):
        return Refusal.EXPIRED
    if lacks_consent(gallery, subject):
        return Refusal.NO_CONSENT
    return None
