"""Taking a training job, and holding its lease while a child process works on it."""

import logging
import os
import threading
import time
from datetime import timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.schemas import TrainingStatus
from knuckleid.services import children
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.models import trainings as training_service
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import galleries, samples, trainings
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.trainings import TrainingRow

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MAX_CRASHES = 3
_RENEWAL_SECONDS = 1.0


def run_next_training(installation: Installation, stop: threading.Event) -> None:
    job = claim(installation)
    if job is None:
        return
    logger.info("Training %d starts.", job.id)
    arguments = job.gallery_id, job.id, job.attempt
    with children.spawn("services.models.trainer", installation.settings, *arguments) as child:
        os.setpriority(os.PRIO_PROCESS, child.pid, _niceness(installation))
        renewed_at = time.monotonic()
        while child.poll() is None and not stop.wait(0.1):
            if time.monotonic() - renewed_at > _RENEWAL_SECONDS:
                renewed_at = time.monotonic()
                if not _renew(installation, job):
                    break
        child.kill()
    _release(Actor(installation, job.gallery_id), job, has_crashed=not stop.is_set())


def _niceness(installation: Installation) -> int:
    # Only root may start a child at a higher priority than its own.
    return max(installation.settings.training_niceness, os.getpriority(os.PRIO_PROCESS, 0))


def claim(installation: Installation) -> TrainingRow | None:
    with installation.database.read() as db:
        waiting = dict.fromkeys(job.gallery_id for job in trainings.unfinished(db))
        free = [gallery_id for gallery_id in waiting if _next_job(db, gallery_id)]
    for gallery_id in free:
        with locked_gallery(Actor(installation, gallery_id)) as (db, gallery):
            if job := _next_job(db, gallery_id):
                return _start(db, gallery, job)
    return None


def _next_job(db: Connection, gallery_id: int) -> TrainingRow | None:
    """The job to start now, if any. A gallery's jobs run one at a time, oldest first."""
    job = next(iter(trainings.unfinished(db, gallery_id)), None)
    is_running = job and job.status == TrainingStatus.RUNNING
    is_taken = is_running and job and job.leased_until and job.leased_until > now()
    return None if is_taken else job


def _start(db: Connection, gallery: GalleryRow, job: TrainingRow) -> TrainingRow:
    size = samples.count(db, gallery.id)
    galleries.update(db, gallery.id, changes=0, trained_samples=size)
    trainings.update(
        db,
        job.id,
        status=TrainingStatus.RUNNING,
        stage="starting",
        progress=0,
        model_id=None,
        attempt=job.attempt + 1,
        revision=gallery.revision,
        leased_until=now() + LEASE,
        started_at=now(),
    )
    return trainings.get(db, gallery.id, job.id)


def _renew(installation: Installation, job: TrainingRow) -> bool:
    with installation.database.write(durable=False) as db:
        return trainings.update_held(db, job, leased_until=now() + LEASE)


def _release(actor: Actor, job: TrainingRow, *, has_crashed: bool) -> None:
    """Put the job back if its process has gone without finishing it."""
    with locked_gallery(actor) as (db, _):
        if not training_service.is_held(db, job):
            return
        crashes = job.crashes + has_crashed
        if crashes < MAX_CRASHES:
            waiting = {"status": TrainingStatus.QUEUED, "stage": None, "model_id": None}
            trainings.update_held(db, job, crashes=crashes, **waiting)
        else:
            message = f"The training process died {crashes} times. The log may say why."
            training_service.finish(db, actor, job, TrainingStatus.FAILED, message)
