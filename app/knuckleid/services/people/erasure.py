"""Erasure. The rows go at once; the worker then deals with models and with traces on disk."""

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.schemas import Erasure, EventType, Page
from knuckleid.services import audit
from knuckleid.services.audit import Actor
from knuckleid.services.decisions.attempt_limits import lockout_digest
from knuckleid.services.installation import Installation
from knuckleid.services.paging import page_of
from knuckleid.storage import (
    answers,
    attempts,
    deliveries,
    erasures,
    rows,
    samples,
    subjects,
    tables,
)
from knuckleid.storage.rows import Record, Window


def erase(actor: Actor, subject_id: str) -> int:
    """Return the erasure's id."""
    with actor.change() as (db, gallery):
        return erase_subject(db, actor, subjects.get(db, gallery.id, subject_id), "request")


def erase_subject(db: Connection, actor: Actor, subject: Record, cause: str) -> int:
    subjects.hold(db, subject.id)  # waits for a decision about them that is being logged
    deliveries.cancel_for_subject(db, subject.id)
    answers.forget_subject(db, subject.id)
    attempts.forget(db, lockout_digest(actor, subject.external_id))
    sample_ids = [sample.id for sample in samples.of_subject(db, subject.id)]
    revision = samples.remove(db, actor.gallery_id, sample_ids)
    rows.delete(db, tables.subjects, subject.id)  # the foreign keys delete or unlink the rest
    erasure_id = begin(db, actor.gallery_id, subject.id, revision, cause)
    erasures.retire_affected_models(db, actor.gallery_id)
    actor.record(db, EventType.SUBJECT_ERASED, erasure_id=erasure_id, cause=cause)
    return erasure_id


def begin(db: Connection, gallery_id: int, subject_key: int, revision: int, cause: str) -> int:
    scope = {"gallery_id": gallery_id, "subject_key": subject_key, "revision": revision}
    return int(rows.insert(db, tables.erasures, cause=cause, requested_at=now(), **scope).id)


def advance_pending(installation: Installation) -> None:
    """Scrub the database's files, and complete the erasures that wait for no model."""
    database = installation.database
    with database.read() as db:
        pending = erasures.pending(db)
    due = [erasure for erasure in pending if not erasure.scrubbed or not erasure.awaits_models]
    if not due:
        return
    if unscrubbed := [erasure for erasure in due if not erasure.scrubbed]:
        database.rewrite(tables.subjects)
        with database.write() as db:
            for erasure in unscrubbed:
                rows.update(db, tables.erasures, erasure.id, scrubbed=True)
    if database.empty_journal():
        _complete(installation, [erasure for erasure in due if not erasure.awaits_models])


def read(actor: Actor, erasure_id: int) -> Erasure:
    with actor.installation.database.read() as db:
        return _describe(erasures.get(db, actor.gallery_id, erasure_id))


def page(actor: Actor, window: Window) -> Page[Erasure]:
    with actor.installation.database.read() as db:
        return page_of(erasures.page(db, actor.gallery_id, window), _describe)


def _complete(installation: Installation, done: list[Record]) -> None:
    with installation.database.write() as db:
        for erasure in done:
            if erasures.complete(db, erasure.id):
                kind, detail = EventType.ERASURE_COMPLETED, {"erasure_id": erasure.id}
                audit.record(db, installation, kind, erasure.gallery_id, detail=detail)


def _describe(erasure: Record) -> Erasure:
    return Erasure(status="complete" if erasure.completed_at else "pending", **erasure._asdict())
