"""Erasures, and which models may have learnt from whom."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, exists, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.rows import Record
from knuckleid.storage.tables import erasures, models, trainings

_IS_PENDING = erasures.c.completed_at.is_(None)
# A model counts as fitted on everyone who was enrolled when its training began. That covers what
# it inherited from earlier models too.
_MODEL_SAW_SUBJECT = (
    (models.c.gallery_id == erasures.c.gallery_id)
    & (models.c.revision < erasures.c.revision)
    & (models.c.newest_subject >= erasures.c.subject_key)
)
_TRAINING_SAW_SUBJECT = (
    (trainings.c.gallery_id == erasures.c.gallery_id)
    & (trainings.c.status == "running")
    & (trainings.c.revision < erasures.c.revision)
)
_AWAITS_MODELS = exists().where(_MODEL_SAW_SUBJECT) | exists().where(_TRAINING_SAW_SUBJECT)

get = partial(rows.get_in_gallery, erasures)
page = partial(rows.page_in_gallery, erasures)


def pending(db: Connection) -> Sequence[Record]:
    query = select(erasures, _AWAITS_MODELS.label("awaits_models")).where(_IS_PENDING)
    return db.execute(query).all()


def retire_affected_models(db: Connection, gallery_id: int) -> None:
    is_affected = exists().where(_IS_PENDING, _MODEL_SAW_SUBJECT)
    statement = models.update().where(models.c.gallery_id == gallery_id, is_affected)
    db.execute(statement.values(retired=True))


def complete(db: Connection, erasure_id: int) -> bool:
    """False if another worker has done so."""
    statement = erasures.update().where(erasures.c.id == erasure_id, _IS_PENDING)
    return bool(db.execute(statement.values(completed_at=now())).rowcount)


def oldest_pending(db: Connection, gallery_id: int) -> datetime | None:
    query = select(erasures.c.requested_at).where(erasures.c.gallery_id == gallery_id, _IS_PENDING)
    return db.scalars(query.order_by(erasures.c.id).limit(1)).first()
