"""Training jobs. A worker holds a running one by a lease, which lapses if the worker dies."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import Connection, select

from knuckleid.storage import rows
from knuckleid.storage.rows import Record
from knuckleid.storage.tables import trainings

_UNFINISHED = (
    select(trainings).where(trainings.c.status.in_(["queued", "running"])).order_by(trainings.c.id)
)

get = partial(rows.get_in_gallery, trainings)
page = partial(rows.page_in_gallery, trainings)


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
