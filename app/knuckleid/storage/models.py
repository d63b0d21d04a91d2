"""Models. The built-in one has a row in each gallery too, for its vectors, but no content."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, exists, select

from knuckleid.clock import now
from knuckleid.errors import DamagedDataError
from knuckleid.storage import rows
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import galleries, model_data, models, trainings


@dataclass(frozen=True)
class ModelRow:
    """A model's facts, without its content."""

    id: int
    gallery_id: int
    version: int
    trained: bool
    retired: bool
    newest_subject: int
    summary: dict[str, Any]
    created_at: datetime
    active: bool


_IS_ACTIVE = models.c.id == galleries.c.model_id
_MODELS = Entity(ModelRow, models, active=_IS_ACTIVE.is_(True))
_DESCRIBED = _MODELS.select.join(galleries)
_USABLE = _DESCRIBED.where(_IS_ACTIVE | ~models.c.retired)


update = _MODELS.update
delete = _MODELS.delete


def add(db: Connection, cipher: Cipher, content: bytes | None, **values: object) -> int:
    values |= {"trained": content is not None, "created_at": now()}
    model_id = rows.insert_for_id(db, models, values)
    if content is not None:
        sealed = cipher.seal(model_data.c.content, (model_id,), content)
        db.execute(model_data.insert(), {"model_id": model_id, "content": sealed})
    return model_id


def get(db: Connection, gallery_id: int, model_id: int) -> ModelRow:
    query = _USABLE.where(models.c.gallery_id == gallery_id, models.c.id == model_id)
    return _MODELS.one(db, query, f"There is no model {model_id}.")


def active(db: Connection, gallery_id: int) -> ModelRow | None:
    return _MODELS.first(db, _DESCRIBED.where(galleries.c.id == gallery_id, _IS_ACTIVE))


def builtin(db: Connection, gallery_id: int, version: int) -> ModelRow | None:
    is_builtin = ~models.c.trained & ~models.c.retired & (models.c.version == version)
    return _MODELS.first(db, _DESCRIBED.where(galleries.c.id == gallery_id, is_builtin))


def content(db: Connection, cipher: Cipher, model_id: int) -> bytes:
    sealed = db.scalar(select(model_data.c.content).where(model_data.c.model_id == model_id))
    if sealed is None:
        raise DamagedDataError(f"The content of model {model_id} is missing.")
    return cipher.open(model_data.c.content, (model_id,), sealed)


def page(db: Connection, gallery_id: int, window: Window) -> Rows[ModelRow]:
    query = _USABLE.where(models.c.gallery_id == gallery_id)
    return _MODELS.page(db, query, models.c.id, window, newest_first=True)


def retire_all_but(db: Connection, gallery_id: int, newest: int) -> None:
    is_spare = (models.c.gallery_id == gallery_id) & models.c.trained & ~models.c.retired
    older = select(models.c.id).join(galleries).where(is_spare, ~_IS_ACTIVE)
    older = older.order_by(models.c.id.desc()).offset(newest)
    db.execute(models.update().where(models.c.id.in_(db.scalars(older).all())).values(retired=True))


def deletable(db: Connection) -> Sequence[ModelRow]:
    # A running training keeps its model retired until the model is complete.
    is_training = exists().where(
        trainings.c.model_id == models.c.id, trainings.c.status == "running"
    )
    is_spare = models.c.id.is_distinct_from(galleries.c.model_id)
    return _MODELS.all(db, _DESCRIBED.where(models.c.retired, is_spare, ~is_training))


def is_active_retired(db: Connection, gallery_id: int) -> bool:
    query = select(models.c.retired).join(galleries).where(galleries.c.id == gallery_id, _IS_ACTIVE)
    return bool(db.scalar(query))
