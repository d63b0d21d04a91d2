"""Erasures, and which models may have learnt from whom."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, exists, select

from knuckleid.clock import now
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import erasures, models, trainings


@dataclass(frozen=True)
class ErasureRow:
    """The erasure of a subject, or of a whole gallery."""

    id: int
    gallery_id: int | None
    cause: str
    scrubbed: bool
    requested_at: datetime
    completed_at: datetime | None


@dataclass(frozen=True)
class PendingErasureRow(ErasureRow):
    """An erasure that is not complete."""

    awaits_models: bool


_IS_PENDING = erasures.c.completed_at.is_(None)
# A model counts as fitted on everyone who was enrolled when its training began.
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

_ERASURES = Entity(ErasureRow, erasures)
_PENDING = Entity(PendingErasureRow, erasures, awaits_models=_AWAITS_MODELS)
_WITH_DIGEST = select(erasures.c.id).where(erasures.c.id_digest == bindparam("id_digest"))

get = _ERASURES.get_in_gallery
page = _ERASURES.page_in_gallery
update = _ERASURES.update


def add(
    db: Connection,
    gallery_id: int,
    subject_key: int,
    revision: int,
    cause: str,
    id_digest: bytes | None = None,
) -> int:
    scope = {"gallery_id": gallery_id, "subject_key": subject_key, "revision": revision}
    return _ERASURES.insert(db, cause=cause, id_digest=id_digest, requested_at=now(), **scope).id


def any_with_digest(db: Connection, id_digest: bytes) -> bool:
    return db.scalar(_WITH_DIGEST, {"id_digest": id_digest}) is not None


def pending(db: Connection) -> list[PendingErasureRow]:
    return _PENDING.all(db, _PENDING.select.where(_IS_PENDING))


def retire_affected_models(db: Connection, gallery_id: int) -> None:
    is_affected = exists().where(_IS_PENDING, _MODEL_SAW_SUBJECT)
    statement = models.update().where(models.c.gallery_id == gallery_id, is_affected)
    db.execute(statement.values(retired=True))


def complete(db: Connection, erasure_id: int) -> bool:
    """Mark the erasure complete. False if another worker has done so."""
    statement = erasures.update().where(erasures.c.id == erasure_id, _IS_PENDING)
    return bool(db.execute(statement.values(completed_at=now())).rowcount)


def oldest_pending(db: Connection, gallery_id: int) -> datetime | None:
    query = select(erasures.c.requested_at).where(erasures.c.gallery_id == gallery_id, _IS_PENDING)
    return db.scalars(query.order_by(erasures.c.id).limit(1)).first()
