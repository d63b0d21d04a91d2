"""Training jobs. A worker holds a running one by a lease, which lapses if the worker dies."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from knuckleid.errors import NotFoundError
from knuckleid.storage import rows
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import trainings

_UNFINISHED = (
    select(trainings).where(trainings.c.status.in_(["queued", "running"])).order_by(trainings.c.id)
)


def get(db: Connection, gallery_id: int, training_id: int) -> Record:
    is_wanted = (trainings.c.gallery_id == gallery_id) & (trainings.c.id == training_id)
    training = db.execute(select(trainings).where(is_wanted)).first()
    if training is None:
        raise NotFoundError(f"There is no training {training_id}.")
    return training


def page(db: Connection, gallery_id: int, window: Window) -> Rows:
    query = select(trainings).where(trainings.c.gallery_id == gallery_id)
    return rows.page(db, query, trainings.c.id, window, newest_first=True)


def unfinished(db: Connection, gallery_id: int | None = None) -> Sequence[Record]:
    """Oldest first, of one gallery or of all."""
    if gallery_id is None:
        return db.execute(_UNFINISHED).all()
    return db.execute(_UNFINISHED.where(trainings.c.gallery_id == gallery_id)).all()


def update_held(db: Connection, job: Record, **values: object) -> bool:
    """Update the job unless it has ended, or a later attempt has taken it over."""
    is_held = (trainings.c.status == "running") & (trainings.c.attempt == job.attempt)
    statement = trainings.update().where(trainings.c.id == job.id, is_held).values(values)
    return bool(db.execute(statement).rowcount)
