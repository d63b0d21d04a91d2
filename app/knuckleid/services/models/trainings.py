"""Asking for, following and cancelling training jobs."""

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import ConflictError
from knuckleid.schemas import EventType, Page, Training, TrainingStatus
from knuckleid.services.audit import Actor
from knuckleid.services.paging import page_of
from knuckleid.storage import rows, tables, trainings
from knuckleid.storage.rows import Record, Window


def request(actor: Actor) -> Training:
    with actor.change() as (db, _):
        return Training.model_validate(queue(db, actor, "request"))


def queue(db: Connection, actor: Actor, cause: str) -> Record:
    """A job that has yet to start will see all that is enrolled by now, so it serves again."""
    for job in trainings.unfinished(db, actor.gallery_id):
        if job.status == TrainingStatus.QUEUED:
            return job
    job = rows.insert(
        db,
        tables.trainings,
        gallery_id=actor.gallery_id,
        cause=cause,
        status=TrainingStatus.QUEUED,
        created_at=now(),
    )
    actor.record(db, EventType.TRAINING_QUEUED, training_id=job.id, cause=cause)
    return job


def read(actor: Actor, training_id: int) -> Training:
    with actor.installation.database.read() as db:
        return Training.model_validate(trainings.get(db, actor.gallery_id, training_id))


def page(actor: Actor, window: Window) -> Page[Training]:
    with actor.installation.database.read() as db:
        return page_of(trainings.page(db, actor.gallery_id, window), Training.model_validate)


def cancel(actor: Actor, training_id: int) -> Training:
    with actor.change() as (db, gallery):
        job = trainings.get(db, gallery.id, training_id)
        if not job.finished_at:
            finish(db, actor, job, TrainingStatus.CANCELLED, "Cancelled on request.")
        elif job.status != TrainingStatus.CANCELLED:
            raise ConflictError(f"The training has {job.status} already.")
        return Training.model_validate(trainings.get(db, gallery.id, training_id))


def is_held(db: Connection, job: Record) -> bool:
    """Whether this attempt may still write: not cancelled, and not taken over."""
    current = trainings.get(db, job.gallery_id, job.id)
    return (current.status, current.attempt) == (TrainingStatus.RUNNING, job.attempt)


def finish(
    db: Connection,
    actor: Actor,
    job: Record,
    status: TrainingStatus,
    message: str,
    **values: object,
) -> None:
    ending = {"status": status, "message": message, "finished_at": now(), "stage": None}
    rows.update(db, tables.trainings, job.id, **ending | {"model_id": None} | values)
    actor.record(db, EventType.TRAINING_FINISHED, training_id=job.id, status=status)
