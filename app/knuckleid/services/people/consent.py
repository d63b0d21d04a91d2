"""Recording and withdrawing consent. A new record never overwrites the one before it."""

from datetime import timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ConflictError, InvalidRequestError, NotFoundError
from knuckleid.schemas import Consent, EventType, NewConsent, Subject
from knuckleid.services.access import Access
from knuckleid.services.people import erasure
from knuckleid.services.people import subjects as subject_service
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import subjects
from knuckleid.storage.subjects import FullSubjectRow

_CLOCK_SKEW = timedelta(minutes=5)  # by which a caller's "now" may be ahead of ours


def record(access: Access, subject_id: str, new: NewConsent) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.find(db, gallery.id, subject_id)
        if subject is None and erasure.was_erased(db, access, subject_id):
            raise NotFoundError(f"{subject_id!r} has been erased. Create the subject anew first.")
        subject = subject or subject_service.add(db, access, subject_id)
        return subject_service.describe(gallery, give(db, access, subject, new))


def give(
    db: Connection, access: Access, subject: FullSubjectRow, new: NewConsent
) -> FullSubjectRow:
    """Make this the subject's consent, and keep the one before. The gallery must be locked."""
    if new.given_at and new.given_at > now() + _CLOCK_SKEW:
        raise InvalidRequestError("given_at is in the future. Record consent once it is given.")
    consent = Consent(statement=new.statement, given_at=min(new.given_at or now(), now()))
    history = subject.earlier_consents
    if subject.consent:
        last = Consent.model_validate(subject.consent)
        if last.withdrawn_at and new.given_at and new.given_at < last.withdrawn_at:
            raise ConflictError("The subject has withdrawn their consent since that time.")
        is_repeat = last.statement == new.statement and new.given_at in (None, last.given_at)
        if is_repeat and not last.withdrawn_at and last.given_at <= now():
            return subject
        history = [*history, subject.consent]
    access.record(db, EventType.CONSENT_RECORDED, subject_key=subject.id)
    return subject_service.store(
        db, access, subject, consent=consent.model_dump(mode="json"), earlier_consents=history
    )


def withdraw(access: Access, subject_id: str) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        if subject.consent is None:
            raise NotFoundError("The subject has no consent record.")
        if not subject.consent["withdrawn_at"]:
            access.record(db, EventType.CONSENT_WITHDRAWN, subject_key=subject.id)
            withdrawn = subject.consent | {"withdrawn_at": now().isoformat()}
            subject = subject_service.store(db, access, subject, consent=withdrawn)
        return subject_service.describe(gallery, subject)
