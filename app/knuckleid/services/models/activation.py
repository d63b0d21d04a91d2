"""Storing a model, and making it the one that serves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from knuckleid.errors import StaleFormatError
from knuckleid.recognition.features.model import MODEL_VERSION, FeatureModel
from knuckleid.schemas import EventType
from knuckleid.services.audit import Actor
from knuckleid.services.sample_data import read_crops
from knuckleid.storage import galleries, models, rows, tables, vectors
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.rows import Record

# Small enough that storing one batch does not hold a door's audit row up noticeably.
_BATCH = 256
SPARE_MODELS = 4  # trained models that are kept to roll back to


def read_model(db: Connection, cipher: Cipher, row: Record) -> FeatureModel:
    if row.version != MODEL_VERSION:
        raise StaleFormatError(f"Another version of knuckleid made model {row.id}.")
    if not row.trained:
        return FeatureModel.builtin()
    return FeatureModel.from_bytes(models.content(db, cipher, row.id))


def summarise(
    model: FeatureModel, validation: Mapping[str, float], convergence: Sequence[float]
) -> dict[str, object]:
    return {
        "features_total": int(model.features_total),
        "features_selected": int(model.features_selected),
        "eigen_features": int(model.eigen_features),
        "mask": model.mask.astype(int).tolist(),
        "validation": {name: float(figure) for name, figure in validation.items()},
        "convergence": [float(cost) for cost in convergence],
    }


def builtin_model_id(actor: Actor) -> int:
    with actor.change() as (db, gallery):
        row = models.builtin(db, gallery.id, MODEL_VERSION) or models.add(
            db,
            actor.installation.cipher,
            None,
            gallery_id=gallery.id,
            version=MODEL_VERSION,
            retired=False,
            revision=0,
            newest_subject=0,
            summary=summarise(FeatureModel.builtin(), {}, []),
        )
    return int(row.id)


@contextmanager
def prepared(
    actor: Actor,
    model_id: int,
    model: FeatureModel,
    on_batch: Callable[[int], None] = lambda _: None,
) -> Iterator[tuple[Connection, Record]]:
    """Give every sample a vector under the model, and yield while the gallery is still locked.

    The bulk is done in batches, beside enrolments. The last few are done under the lock, so that
    a `switch` in the body misses no sample.
    """
    database, cipher = actor.installation.database, actor.installation.cipher
    after = 0

    def next_batch(db: Connection) -> Sequence[Record]:
        return vectors.missing(db, actor.gallery_id, model_id, after, _BATCH)

    while True:
        with database.read() as db:
            batch = next_batch(db)
            entries = _vectorise(db, cipher, model, batch)
        with actor.change(durable=False) as (db, _):
            wanted = {sample.id for sample in next_batch(db)}
            vectors.add(db, cipher, model_id, [entry for entry in entries if entry[0] in wanted])
        after = batch[-1].id if batch else after
        on_batch(len(batch))
        if len(batch) < _BATCH:
            break
    with actor.change() as (db, gallery):
        latest = vectors.missing(db, gallery.id, model_id, after, None)
        vectors.add(db, cipher, model_id, _vectorise(db, cipher, model, latest))
        yield db, gallery


def switch(db: Connection, actor: Actor, gallery: Record, model_id: int) -> None:
    if gallery.model_id == model_id:
        return
    galleries.advance(db, gallery.id, 0, model_id=model_id)
    if gallery.model_id is not None:
        actor.record(db, EventType.MODEL_ACTIVATED, model_id=model_id, replaces=gallery.model_id)


def retire(db: Connection, model_id: int) -> None:
    rows.update(db, tables.models, model_id, retired=True)


def _vectorise(
    db: Connection, cipher: Cipher, model: FeatureModel, batch: Sequence[Record]
) -> list[tuple[int, int, bytes]]:
    crops = read_crops(db, cipher, [sample.id for sample in batch])
    intact = [sample for sample in batch if sample.id in crops]
    if not intact:
        return []
    found = model.vectors([crops[sample.id] for sample in intact])
    return [(s.id, s.subject_key, v.tobytes()) for s, v in zip(intact, found, strict=True)]
