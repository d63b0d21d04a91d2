"""Models. The built-in one has a row in each gallery too, for its vectors, but no content."""

from collections.abc import Sequence

from sqlalchemy import Connection, exists, select

from knuckleid.clock import now
from knuckleid.errors import DamagedDataError
from knuckleid.storage import rows
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Record, Rows, Window
from knuckleid.storage.tables import galleries, model_data, models, trainings

_IS_ACTIVE = models.c.id == galleries.c.model_id
_DESCRIBED = select(models, _IS_ACTIVE.label("active")).join(galleries)
_USABLE = _DESCRIBED.where(_IS_ACTIVE | ~models.c.retired)


def add(db: Connection, cipher: Cipher, content: bytes | None, **values: object) -> Record:
    model = rows.insert(db, models, trained=content is not None, created_at=now(), **values)
    if content is not None:
        sealed = cipher.seal(model_data.c.content, (model.id,), content)
        db.execute(model_data.insert(), {"model_id": model.id, "content": sealed})
    return model


def get(db: Connection, gallery_id: int, model_id: int) -> Record:
    query = _USABLE.where(models.c.gallery_id == gallery_id, models.c.id == model_id)
    return rows.one(db, query, f"There is no model {model_id}.")


def active(db: Connection, gallery_id: int) -> Record | None:
    return db.execute(_DESCRIBED.where(galleries.c.id == gallery_id, _IS_ACTIVE)).first()


def builtin(db: Connection, gallery_id: int, version: int) -> Record | None:
    is_builtin = ~models.c.trained & ~models.c.retired & (models.c.version == version)
    return db.execute(_DESCRIBED.where(galleries.c.id == gallery_id, is_builtin)).first()


def content(db: Connection, cipher: Cipher, model_id: int) -> bytes:
    sealed = db.scalar(select(model_data.c.content).where(model_data.c.model_id == model_id))
    if sealed is None:
        raise DamagedDataError(f"The content of model {model_id} is missing.")
    return cipher.open(model_data.c.content, (model_id,), sealed)


def page(db: Connection, gallery_id: int, window: Window) -> Rows:
    query = _USABLE.where(models.c.gallery_id == gallery_id)
    return rows.page(db, query, models.c.id, window, newest_first=True)


def retire_all_but(db: Connection, gallery_id: int, newest: int) -> None:
    is_spare = (models.c.gallery_id == gallery_id) & models.c.trained & ~models.c.retired
    older = select(models.c.id).join(galleries).where(is_spare, ~_IS_ACTIVE)
    older = older.order_by(models.c.id.desc()).offset(newest)
    db.execute(models.update().where(models.c.id.in_(db.scalars(older).all())).values(retired=True))


def deletable(db: Connection) -> Sequence[Record]:
    # A running training keeps its model retired until the model is complete.
    is_training = exists().where(
        trainings.c.model_id == models.c.id, trainings.c.status == "running"
    )
    query = select(models.c.id, models.c.gallery_id).join(galleries)
    is_spare = models.c.id.is_distinct_from(galleries.c.model_id)
    return db.execute(query.where(models.c.retired, is_spare, ~is_training)).all()


def is_active_retired(db: Connection, gallery_id: int) -> bool:
    query = select(models.c.retired).join(galleries).where(galleries.c.id == gallery_id, _IS_ACTIVE)
    return bool(db.scalar(query))
