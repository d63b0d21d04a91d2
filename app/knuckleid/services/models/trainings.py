"""Asking for, following and cancelling training jobs."""

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ConflictError
from knuckleid.schemas import EventType, Page, Training, TrainingStatus
from knuckleid.services.audit import Actor
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import models, trainings
from knuckleid.storage.rows import Window
from knuckleid.storage.trainings import TrainingRow


def request(actor: Actor) -> Training:
    with locked_gallery(actor) as (db, _):
        return Training.model_validate(queue(db, actor, "request"))


def queue(db: Connection, actor: Actor, cause: str) -> TrainingRow:
    """Queue a training, or return one that has yet to start and so will see all there is."""
    for job in trainings.unfinished(db, actor.gallery_id):
        if job.status == TrainingStatus.QUEUED:
            return job
    job = trainings.add(db, actor.gallery_id, cause)
    actor.record(db, EventType.TRAINING_QUEUED, training_id=job.id, cause=cause)
    return job


def read(actor: Actor, training_id: int) -> Training:
    with actor.installation.database.read() as db:
        return Training.model_validate(trainings.get(db, actor.gallery_id, training_id))


def page(actor: Actor, window: Window) -> Page[Training]:
    with actor.installation.database.read() as db:
        return page_of(trainings.page(db, actor.gallery_id, window), Training.model_validate)


def cancel(actor: Actor, training_id: int) -> Training:
    with locked_gallery(actor) as (db, gallery):
        job = trainings.get(db, gallery.id, training_id)
        if not job.finished_at:
            message = "Cancelled on request."
            if models.is_active_retired(db, gallery.id):
                message += " An erasure needs a new model, so another training will start."
            finish(db, actor, job, TrainingStatus.CANCELLED, message)
        elif job.status != TrainingStatus.CANCELLED:
            raise ConflictError(f"The training has {job.status} already.")
        return Training.model_validate(trainings.get(db, gallery.id, training_id))


def is_held(db: Connection, job: TrainingRow) -> bool:
    """Whether this attempt may still write: not cancelled, and not taken over."""
    current = trainings.get(db, job.gallery_id, job.id)
    return (current.status, current.attempt) == (TrainingStatus.RUNNING, job.attempt)


def finish(
    db: Connection,
    actor: Actor,
    job: TrainingRow,
    status: TrainingStatus,
    message: str,
    **values: object,
) -> None:
    ending = {"status": status, "message": message, "finished_at": now(), "stage": None}
    trainings.update(db, job.id, **ending | {"model_id": None} | values)
    actor.record(db, EventType.TRAINING_FINISHED, training_id=job.id, status=status)
