"""Storing a model, and making it the one that serves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

from sqlalchemy import Connection

from knuckleid.errors import StaleFormatError
from knuckleid.recognition.features.model import MODEL_VERSION, FeatureModel
from knuckleid.recognition.features.waves import NEWEST_EDITION
from knuckleid.schemas import EventType
from knuckleid.services.audit import Actor
from knuckleid.services.sample_data import read_crops
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import galleries, models, vectors
from knuckleid.storage.encryption import Cipher
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.models import ModelRow

# Small enough that storing one batch does not hold a door's audit row up noticeably.
_BATCH = 256
SPARE_MODELS = 4  # trained models that are kept to roll back to

_builtin = cache(FeatureModel.builtin)  # one for all galleries


def read_model(db: Connection, cipher: Cipher, row: ModelRow) -> FeatureModel:
    if row.version != MODEL_VERSION:
        raise StaleFormatError(f"Another version of knuckleid made model {row.id}.")
    if not row.trained:
        return _builtin(row.summary.get("edition", 1))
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


def builtin_model(actor: Actor) -> tuple[int, FeatureModel]:
    """With its id. A gallery keeps the edition that it has, since vectors may be stored for it."""
    cipher = actor.installation.cipher
    with locked_gallery(actor) as (db, gallery):
        if existing := models.builtin(db, gallery.id, MODEL_VERSION):
            return existing.id, read_model(db, cipher, existing)
        model = _builtin(NEWEST_EDITION)
        model_id = models.add(
            db,
            cipher,
            None,
            gallery_id=gallery.id,
            version=MODEL_VERSION,
            retired=False,
            revision=0,
            newest_subject=0,
            summary=summarise(model, {}, []) | {"edition": NEWEST_EDITION},
        )
        return model_id, model


@contextmanager
def prepared(
    actor: Actor,
    model_id: int,
    model: FeatureModel,
    on_batch: Callable[[int], None] = lambda _: None,
) -> Iterator[tuple[Connection, GalleryRow]]:
    """Give every sample a vector under the model, and yield while the gallery is still locked.

    The bulk is done in batches, beside enrolments. The last few are done under the lock, so that
    a `switch` in the body misses no sample.
    """
    database, cipher = actor.installation.database, actor.installation.cipher
    after = 0

    def next_batch(db: Connection) -> dict[int, int]:
        return vectors.missing(db, actor.gallery_id, model_id, after, _BATCH)

    while True:
        with database.read() as db:
            batch = next_batch(db)
            entries = _vectorise(db, cipher, model, batch)
        with locked_gallery(actor, durable=False) as (db, _):
            wanted = next_batch(db)
            vectors.add(db, cipher, model_id, [entry for entry in entries if entry[0] in wanted])
        after = max(batch, default=after)
        on_batch(len(batch))
        if len(batch) < _BATCH:
            break
    with locked_gallery(actor) as (db, gallery):
        latest = vectors.missing(db, gallery.id, model_id, after, None)
        vectors.add(db, cipher, model_id, _vectorise(db, cipher, model, latest))
        yield db, gallery


def switch(db: Connection, actor: Actor, gallery: GalleryRow, model_id: int) -> None:
    if gallery.model_id == model_id:
        return
    galleries.advance(db, gallery.id, 0, model_id=model_id)
    if gallery.model_id is not None:
        actor.record(db, EventType.MODEL_ACTIVATED, model_id=model_id, replaces=gallery.model_id)


def _vectorise(
    db: Connection, cipher: Cipher, model: FeatureModel, subject_of: Mapping[int, int]
) -> list[tuple[int, int, bytes]]:
    crops = read_crops(db, cipher, list(subject_of))
    if not crops:
        return []
    found = model.vectors(list(crops.values()))
    return [(each, subject_of[each], v.tobytes()) for each, v in zip(crops, found, strict=True)]
