"""Training jobs. A worker holds a running one by a lease, which lapses if the worker dies."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import trainings


@dataclass(frozen=True)
class TrainingRow:
    """A training job."""

    id: int
    gallery_id: int
    cause: str
    status: str
    stage: str | None
    progress: float
    message: str | None
    model_id: int | None
    activated: bool
    revision: int | None
    attempt: int
    crashes: int
    leased_until: datetime | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


_TRAININGS = Entity(TrainingRow, trainings)
_UNFINISHED = _TRAININGS.select.where(trainings.c.status.in_(["queued", "running"])).order_by(
    trainings.c.id
)

get = _TRAININGS.get_in_gallery
page = _TRAININGS.page_in_gallery
update = _TRAININGS.update


def add(db: Connection, gallery_id: int, cause: str) -> TrainingRow:
    return _TRAININGS.insert(
        db, gallery_id=gallery_id, cause=cause, status="queued", created_at=now()
    )


def unfinished(db: Connection, gallery_id: int | None = None) -> Sequence[TrainingRow]:
    """The queued and running jobs of one gallery or of all, oldest first."""
    if gallery_id is None:
        return _TRAININGS.all(db, _UNFINISHED)
    return _TRAININGS.all(db, _UNFINISHED.where(trainings.c.gallery_id == gallery_id))


def update_held(db: Connection, job: TrainingRow, **values: object) -> bool:
    """Update the job unless it has ended, or a later attempt has taken it over."""
    is_held = (trainings.c.status == "running") & (trainings.c.attempt == job.attempt)
    statement = trainings.update().where(trainings.c.id == job.id, is_held).values(values)
    return bool(db.execute(statement).rowcount)
