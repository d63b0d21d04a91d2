"""Deleting what is due to go. Each transaction is small, because doors may be waiting for it."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Connection

from knuckleid.clock import CLOCK_SKEW_SECONDS, now
from knuckleid.schemas import EventType
from knuckleid.services import uptime
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.people import erasure
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import deliveries, galleries, models, retention, subjects, vectors
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.subjects import SubjectRow

RETRY_PERIOD = timedelta(minutes=5)  # for which an Idempotency-Key fetches its first answer
# For ids and cards that nobody has. It takes a door this long to tell them from real ones.
FAILURE_MEMORY = timedelta(days=90)
_ROWS = 2000
_SUBJECTS = 10


def tidy(installation: Installation) -> None:
    _cancel_matches_from_the_future(installation)
    _erase_due_subjects(installation)
    _delete_retired_models(installation)
    erasure.advance_pending(installation)
    _delete_old_rows(installation)
    installation.database.checkpoint()


def _cancel_matches_from_the_future(installation: Installation) -> None:
    """After the clock is set back, they would open a door when it reaches their time again."""
    with installation.database.read() as db:
        soon = now() + timedelta(seconds=CLOCK_SKEW_SECONDS)
        waiting = deliveries.pending_after(db, EventType.MATCH, soon)
    if waiting:
        with installation.database.write() as db:
            deliveries.cancel(db, waiting)


def _erase_due_subjects(installation: Installation) -> None:
    with installation.database.read() as db:
        erasing = galleries.erasing(db, now())
        affected = [gallery for gallery in erasing if _due_subjects(db, gallery)[0]]
    for actor in (Actor(installation, gallery.id) for gallery in affected):
        with locked_gallery(actor) as (db, gallery):
            due, cause = _due_subjects(db, gallery)
            for subject in due:
                erasure.erase_subject(db, actor, subject, cause)


def _due_subjects(db: Connection, gallery: GalleryRow) -> tuple[Sequence[SubjectRow], str]:
    ended = subjects.ended(db, gallery.id, uptime.settled_now(db), _SUBJECTS)
    if ended or not gallery.erase_after_idle_days:
        return ended, "end_date"
    since = uptime.ago(db, timedelta(days=gallery.erase_after_idle_days))
    return subjects.idle(db, gallery.id, since, _SUBJECTS), "idle"


def _delete_retired_models(installation: Installation) -> None:
    with installation.database.read() as db:
        retired = models.deletable(db)
    for model in retired:
        with locked_gallery(Actor(installation, model.gallery_id)) as (db, _):
            if model in models.deletable(db) and vectors.delete_some(db, model.id, _ROWS) < _ROWS:
                models.delete(db, model.id)


def _delete_old_rows(installation: Installation) -> None:
    settings = installation.settings
    for column, period in (
        (retention.EVENTS, timedelta(days=settings.event_retention_days)),
        (retention.ACCEPTED_IMAGES, timedelta(days=settings.replay_memory_days)),
        (retention.ANSWERS, RETRY_PERIOD),
        (retention.ATTEMPTS, FAILURE_MEMORY),
    ):
        with installation.database.read() as db:
            # A kept answer goes by the clock: too early is harmless, and too late is not.
            before = now() - period if column is retention.ANSWERS else uptime.ago(db, period)
            is_due = retention.any_before(db, column, before)
        if is_due:
            with installation.database.write(durable=False) as db:
                retention.delete_before(db, column, before, _ROWS)
