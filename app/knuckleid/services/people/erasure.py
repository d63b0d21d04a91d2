"""Erasure. The rows go at once; the worker then deals with models and with traces on disk."""

from collections.abc import Callable

from sqlalchemy import Connection

from knuckleid.schemas import Erasure, EventType, Page
from knuckleid.services import audit
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.models import schedule
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import (
    answers,
    deliveries,
    erasures,
    samples,
    subjects,
)
from knuckleid.storage.erasures import ErasureRow, PendingErasureRow
from knuckleid.storage.rows import Window
from knuckleid.storage.subjects import SubjectRow
from knuckleid.text import canonical


def erase(actor: Actor, subject_id: str) -> int:
    """Erase the subject, and return the erasure's id."""
    with locked_gallery(actor) as (db, gallery):
        return erase_subject(db, actor, subjects.get(db, gallery.id, subject_id), "request")


def erase_subject(db: Connection, actor: Actor, subject: SubjectRow, cause: str) -> int:
    subjects.hold(db, subject.id)  # waits for a decision about them that is being logged
    deliveries.cancel_for_subject(db, subject.id)
    answers.forget_subject(db, subject.id)
    sample_ids = [sample.id for sample in samples.of_subject(db, subject.id)]
    revision = samples.remove(db, actor.gallery_id, sample_ids)
    subjects.delete(db, subject.id)
    digest = _id_digest(actor, subject.external_id)
    erasure_id = erasures.add(db, actor.gallery_id, subject.id, revision, cause, digest)
    erasures.retire_affected_models(db, actor.gallery_id)
    actor.record(db, EventType.SUBJECT_ERASED, erasure_id=erasure_id, cause=cause)
    return erasure_id


def was_erased(db: Connection, actor: Actor, subject_id: str) -> bool:
    """Whether a subject with this id has ever been erased from the gallery."""
    return erasures.any_with_digest(db, _id_digest(actor, subject_id))


def advance_pending(installation: Installation) -> None:
    """Scrub the database's files, and complete the erasures that wait for no model."""
    database = installation.database
    with database.read() as db:
        pending = erasures.pending(db)
    due = [erasure for erasure in pending if not erasure.scrubbed or not erasure.awaits_models]
    if not due:
        return
    if unscrubbed := [erasure for erasure in due if not erasure.scrubbed]:
        subjects.scrub(database)
        with database.write() as db:
            for erasure in unscrubbed:
                erasures.update(db, erasure.id, scrubbed=True)
    if database.empty_journal():
        _complete(installation, [erasure for erasure in due if not erasure.awaits_models])


def read(actor: Actor, erasure_id: int) -> Erasure:
    with actor.installation.database.read() as db:
        return _describer(db, actor)(erasures.get(db, actor.gallery_id, erasure_id))


def page(actor: Actor, window: Window) -> Page[Erasure]:
    with actor.installation.database.read() as db:
        return page_of(erasures.page(db, actor.gallery_id, window), _describer(db, actor))


def _id_digest(actor: Actor, subject_id: str) -> bytes:
    return actor.installation.digest("erased", actor.gallery_id, canonical(subject_id))


def _complete(installation: Installation, done: list[PendingErasureRow]) -> None:
    with installation.database.write() as db:
        for erasure in done:
            if erasures.complete(db, erasure.id):
                kind, detail = EventType.ERASURE_COMPLETED, {"erasure_id": erasure.id}
                audit.record(db, installation, kind, erasure.gallery_id, detail=detail)


def _describer(db: Connection, actor: Actor) -> Callable[[ErasureRow], Erasure]:
    """A function that describes an erasure, and says what holds it up."""
    needing_models = {erasure.id for erasure in erasures.pending(db) if erasure.awaits_models}
    paused_until = schedule.paused_until(db, actor.gallery_id)

    def describe(erasure: ErasureRow) -> Erasure:
        state: dict[str, object] = {"status": "pending", "next_training_at": None}
        if erasure.completed_at:
            state |= {"status": "complete", "waiting_for": None}
        elif erasure.id in needing_models:
            state |= {"waiting_for": "training", "next_training_at": paused_until}
        else:
            state |= {"waiting_for": "worker"}
        return Erasure.model_validate(vars(erasure) | state)

    return describe
