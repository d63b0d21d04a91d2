"""When a training starts by itself."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.schemas import TrainingStatus
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.models import trainings as training_service
from knuckleid.services.transactions import locked_gallery
from knuckleid.settings import Settings
from knuckleid.storage import erasures, galleries, models, samples, trainings
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.rows import Window

# A model serves people that it never saw about as well, so it need only follow large changes.
CHANGED_FRACTION = 0.25
MIN_SUBJECTS = 5  # among fewer, a model has nothing to narrow down
# Erasures often come in a run, which one training can serve.
ERASURE_DELAY = timedelta(seconds=3)
PAUSE_AFTER_FAILURE = timedelta(minutes=5)


def queue_due_trainings(installation: Installation) -> None:
    with installation.database.read() as db:
        trainable = galleries.trainable(db, CHANGED_FRACTION, MIN_SUBJECTS)
        due = [each for each in trainable if _cause(db, installation.settings, each)]
    for actor in (Actor(installation, gallery.id) for gallery in due):
        with locked_gallery(actor) as (db, gallery):
            if cause := _cause(db, installation.settings, gallery):
                training_service.queue(db, actor, cause)


def _cause(db: Connection, settings: Settings, gallery: GalleryRow) -> str | None:
    if not gallery.changed_at or trainings.unfinished(db, gallery.id):
        return None
    delay = timedelta(seconds=settings.training_delay_seconds)
    if models.is_active_retired(db, gallery.id):
        asked_at = erasures.oldest_pending(db, gallery.id) or now()
        has_waited = _since(asked_at) >= min(delay, ERASURE_DELAY)
        return "erasure" if has_waited and not paused_until(db, gallery.id) else None
    has_changed = gallery.changes > CHANGED_FRACTION * gallery.trained_samples
    is_quiet = _since(gallery.changed_at) >= delay
    if settings.auto_train and has_changed and is_quiet:
        has_enough = samples.count_subjects(db, gallery.id, MIN_SUBJECTS) == MIN_SUBJECTS
        return "changes" if has_enough else None
    return None


def paused_until(db: Connection, gallery_id: int) -> datetime | None:
    """When an erasure's training may start again, if the last one failed or was cancelled."""
    for job in trainings.page(db, gallery_id, Window(None, 1)).records:
        is_setback = job.cause == "erasure" and job.status != TrainingStatus.SUCCEEDED
        if is_setback and job.finished_at and _since(job.finished_at) < PAUSE_AFTER_FAILURE:
            return job.finished_at + PAUSE_AFTER_FAILURE
    return None


def _since(moment: datetime) -> timedelta:
    """The time since a moment. One in the future, by a clock that was wrong, delays nothing."""
    return abs(now() - moment)
