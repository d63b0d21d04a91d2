"""Subjects' details, standing and consent."""

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ConflictError, InvalidRequestError, NotFoundError
from knuckleid.schemas import (
    Consent,
    EventType,
    NewConsent,
    NewSubject,
    Page,
    Subject,
    SubjectChange,
)
from knuckleid.services.access import Access
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import answers, subjects
from knuckleid.storage.rows import Window
from knuckleid.storage.subjects import FullSubjectRow, SubjectRow


def create(access: Access, new: NewSubject) -> Subject:
    with locked_gallery(access) as (db, gallery):
        if subjects.find(db, gallery.id, new.id):
            raise ConflictError(f"The subject {new.id!r} exists already.")
        return _apply(db, add(db, access, new.id), **new.model_dump(exclude={"id"}))


def add(db: Connection, access: Access, subject_id: str) -> FullSubjectRow:
    subject = subjects.create(db, access.gallery_id, subject_id)
    access.record(db, EventType.SUBJECT_CREATED, subject_key=subject.id)
    return subject


def read(access: Access, subject_id: str) -> Subject:
    with access.installation.database.read() as db:
        return describe(subjects.get(db, access.gallery_id, subject_id))


def page(
    access: Access, search: str | None, suspended: bool | None, window: Window
) -> Page[Subject]:
    with access.installation.database.read() as db:
        return page_of(subjects.page(db, access.gallery_id, search, suspended, window), describe)


def update(access: Access, subject_id: str, change: SubjectChange) -> Subject:
    values = change.model_dump(exclude_unset=True)
    standing = change.model_dump(exclude_unset=True, include={"suspended"})
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        access.record(
            db, EventType.SUBJECT_UPDATED, subject_key=subject.id, fields=list(values), **standing
        )
        return _apply(db, subject, **values)


def record_consent(access: Access, subject_id: str, new: NewConsent) -> Subject:
    consent = Consent(statement=new.statement, given_at=new.given_at or now())
    with locked_gallery(access) as (db, gallery):
        subject = subjects.find(db, gallery.id, subject_id) or add(db, access, subject_id)
        access.record(db, EventType.CONSENT_RECORDED, subject_key=subject.id)
        return _apply(db, subject, consent=consent.model_dump(mode="json"))


def withdraw_consent(access: Access, subject_id: str) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        if subject.consent is None:
            raise NotFoundError("The subject has no consent record.")
        if subject.consent["withdrawn_at"]:
            return describe(subject)
        access.record(db, EventType.CONSENT_WITHDRAWN, subject_key=subject.id)
        return _apply(db, subject, consent=subject.consent | {"withdrawn_at": now().isoformat()})


def describe(subject: FullSubjectRow) -> Subject:
    return Subject(**vars(subject) | {"id": subject.external_id})


def _apply(db: Connection, subject: SubjectRow, **values: object) -> Subject:
    subjects.update(db, subject, **values)
    # Else a retry could still fetch a match from before a suspension.
    answers.forget_subject(db, subject.id)
    changed = describe(subjects.get(db, subject.gallery_id, subject.external_id))
    if changed.valid_from and changed.valid_until and changed.valid_from >= changed.valid_until:
        raise InvalidRequestError("valid_from must be before valid_until.")
    return changed
