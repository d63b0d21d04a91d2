"""Subjects' details, standing and consent."""

from typing import Any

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
from knuckleid.services import audit, cards
from knuckleid.services.access import Access
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import answers, subjects
from knuckleid.storage.rows import Window
from knuckleid.storage.subjects import FullSubjectRow, SubjectRow

# An event outlives an erasure, so it gives the old and new values of these fields only.
_IMPERSONAL = ("suspended", "valid_from", "valid_until", "erase_at", "groups")


def create(access: Access, new: NewSubject) -> Subject:
    with locked_gallery(access) as (db, gallery):
        if subjects.find(db, gallery.id, new.id):
            raise ConflictError(f"The subject {new.id!r} exists already.")
        return _apply(db, access, add(db, access, new.id), **new.model_dump(exclude={"id"}))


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
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        return amend(db, access, subject, **change.model_dump(exclude_unset=True))


def amend(db: Connection, access: Access, subject: FullSubjectRow, **values: Any) -> Subject:
    """Change a subject's details, and log what differs. The gallery must be locked."""
    differences = audit.changes(subject, values)
    if not differences:
        return describe(subject)
    access.record(
        db,
        EventType.SUBJECT_UPDATED,
        subject_key=subject.id,
        fields=list(differences),
        changes={name: both for name, both in differences.items() if name in _IMPERSONAL},
    )
    return _apply(db, access, subject, **values)


def read_card_holder(access: Access, card: str) -> Subject:
    with access.installation.database.read() as db:
        return describe(_card_holder(db, access, card))


def withdraw_card(access: Access, card: str) -> None:
    with locked_gallery(access) as (db, _):
        holder = _card_holder(db, access, card)
        withdrawn = cards.as_held(holder, card)
        amend(db, access, holder, cards=[own for own in holder.cards if own != withdrawn])


def record_consent(access: Access, subject_id: str, new: NewConsent) -> Subject:
    consent = Consent(statement=new.statement, given_at=new.given_at or now())
    with locked_gallery(access) as (db, gallery):
        subject = subjects.find(db, gallery.id, subject_id) or add(db, access, subject_id)
        access.record(db, EventType.CONSENT_RECORDED, subject_key=subject.id)
        return _apply(db, access, subject, consent=consent.model_dump(mode="json"))


def withdraw_consent(access: Access, subject_id: str) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        if subject.consent is None:
            raise NotFoundError("The subject has no consent record.")
        if subject.consent["withdrawn_at"]:
            return describe(subject)
        access.record(db, EventType.CONSENT_WITHDRAWN, subject_key=subject.id)
        return _apply(
            db, access, subject, consent=subject.consent | {"withdrawn_at": now().isoformat()}
        )


def describe(subject: FullSubjectRow) -> Subject:
    return Subject(**vars(subject) | {"id": subject.external_id})


def _card_holder(db: Connection, access: Access, card: str) -> FullSubjectRow:
    key = cards.holder_key(db, access, card)
    if key and (holder := subjects.by_key(db, key)):
        return holder
    raise NotFoundError(f"Nobody holds the card {card}.")


def _apply(db: Connection, access: Access, subject: SubjectRow, **values: Any) -> Subject:
    if values.get("cards", subject.cards) != subject.cards:
        cards.assign(db, access, subject, values["cards"])
    subjects.update(db, subject, **values)
    # Else a retry could still fetch a match from before a suspension.
    answers.forget_subject(db, subject.id)
    changed = describe(subjects.get(db, subject.gallery_id, subject.external_id))
    if changed.valid_from and changed.valid_until and changed.valid_from >= changed.valid_until:
        raise InvalidRequestError("valid_from must be before valid_until.")
    return changed
