"""Creating, finding and changing subjects."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from knuckleid.errors import ConflictError, ForbiddenError, InvalidRequestError, NotFoundError
from knuckleid.labels import folded
from knuckleid.schemas import (
    EventType,
    NewSubject,
    Page,
    Role,
    Standing,
    Subject,
    SubjectChange,
)
from knuckleid.schemas.fields import MAX_ID_LENGTH
from knuckleid.services import audit, cards
from knuckleid.services.access import Access
from knuckleid.services.paging import page_of
from knuckleid.services.people import standing
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import answers, subjects
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.rows import Rows, Window
from knuckleid.storage.subjects import FullSubjectRow, SubjectRow
from knuckleid.text import canonical

# An event outlives an erasure, so it gives the old and new values of these fields only.
_IMPERSONAL = ("suspended", "valid_from", "valid_until", "erase_at", "groups", "liveness_exempt")


def create(access: Access, new: NewSubject) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = add(db, access, new.id)
        return describe(gallery, store(db, access, subject, **new.model_dump(exclude={"id"})))


def add(db: Connection, access: Access, subject_id: str) -> FullSubjectRow:
    subject = subjects.create(db, access.gallery_id, _free_id(db, access, subject_id))
    access.record(db, EventType.SUBJECT_CREATED, subject_key=subject.id)
    return subject


def put(
    db: Connection, access: Access, subject_id: str, values: Mapping[str, Any]
) -> FullSubjectRow:
    """Create or change a subject. The gallery must be locked."""
    if subject := subjects.find(db, access.gallery_id, subject_id):
        return amend(db, access, subject, **values)
    return store(db, access, add(db, access, subject_id), **values)


def read(access: Access, subject_id: str) -> Subject:
    with access.installation.database.read() as db:
        return describe(access.gallery, subjects.get(db, access.gallery_id, subject_id))


def page(
    access: Access,
    search: str | None,
    suspended: bool | None,
    wanted: Standing | None,
    group: str | None,
    window: Window,
) -> Page[Subject]:
    gallery = access.gallery
    with access.installation.database.read() as db:
        if wanted is None and group is None:
            found = subjects.page(db, gallery.id, search, suspended, window)
        else:  # not in SQL, so that the rules of standing and of spelling are written only once
            every = subjects.every(db, gallery.id, search, suspended, window.cursor)
            members = (it for it in every if not group or folded(group) in map(folded, it.groups))
            fitting = (it for it in members if not wanted or standing.of(gallery, it) is wanted)
            shown = list(islice(fitting, window.limit))
            found = Rows(shown, shown[-1].external_id if next(fitting, None) else None)
    return page_of(found, partial(describe, gallery))


def update(access: Access, subject_id: str, change: SubjectChange) -> Subject:
    with locked_gallery(access) as (db, gallery):
        subject = subjects.get(db, gallery.id, subject_id)
        values = change.model_dump(exclude_unset=True, exclude={"id"})
        is_exempt = values.get("liveness_exempt", subject.liveness_exempt)
        if is_exempt != subject.liveness_exempt and access.caller.role is not Role.ADMIN:
            raise ForbiddenError("Only an admin key may change liveness_exempt.")
        if change.id and change.id != subject.external_id:
            values["external_id"] = _free_id(db, access, change.id, subject.id)
        return describe(gallery, amend(db, access, subject, **values))


def amend(db: Connection, access: Access, subject: FullSubjectRow, **values: Any) -> FullSubjectRow:
    """Change a subject's details, and log what differs. The gallery must be locked."""
    if "suspended" in values:  # a person's decision, which a later list must not undo
        values.setdefault("missing_from_list", False)
    differences = audit.changes(subject, values)
    if not differences:
        return subject
    access.record(
        db,
        EventType.SUBJECT_UPDATED,
        subject_key=subject.id,
        fields=["id" if name == "external_id" else name for name in differences],
        changes={name: both for name, both in differences.items() if name in _IMPERSONAL},
    )
    return store(db, access, subject, **values)


def read_card_holder(access: Access, card: str) -> Subject:
    with access.installation.database.read() as db:
        return describe(access.gallery, _card_holder(db, access, card))


def withdraw_card(access: Access, card: str) -> None:
    with locked_gallery(access) as (db, _):
        holder = _card_holder(db, access, card)
        withdrawn = cards.as_held(holder, card)
        amend(db, access, holder, cards=[own for own in holder.cards if own != withdrawn])


def describe(gallery: GalleryRow, subject: FullSubjectRow) -> Subject:
    computed = {"id": subject.external_id, "standing": standing.of(gallery, subject)}
    return Subject(**vars(subject) | computed)


def store(db: Connection, access: Access, subject: SubjectRow, **values: Any) -> FullSubjectRow:
    """Write a subject's values without an event, and return the subject as it then is."""
    if values.get("cards", subject.cards) != subject.cards:
        cards.assign(db, access, subject, values["cards"])
    subjects.update(db, subject, **values)
    # Else a retry could still fetch a match from before a suspension.
    answers.forget_subject(db, subject.id)
    changed = subjects.by_key(db, subject.id)
    assert changed
    if changed.valid_from and changed.valid_until and changed.valid_from >= changed.valid_until:
        raise InvalidRequestError("valid_from must be before valid_until.")
    return changed


def _card_holder(db: Connection, access: Access, card: str) -> FullSubjectRow:
    key = cards.holder_key(db, access, card)
    if key and (holder := subjects.by_key(db, key)):
        return holder
    raise NotFoundError(f"Nobody holds the card {card}.")


def _free_id(db: Connection, access: Access, wanted: str, own_key: int | None = None) -> str:
    """The id as it is to be stored, if no other subject has it or one that looks like it."""
    if subjects.key_of(db, access.gallery_id, wanted) not in (None, own_key):
        raise ConflictError(f"The subject {wanted!r} exists already.")
    subject_id = canonical(wanted)
    if not subject_id.strip(".") or len(subject_id) > MAX_ID_LENGTH:
        raise InvalidRequestError(f"{wanted!r} cannot be a subject's id.")
    return subject_id
