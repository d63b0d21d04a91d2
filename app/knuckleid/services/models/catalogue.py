"""Listing models, looking into one, and rolling back to one."""

from knuckleid.errors import NotFoundError
from knuckleid.recognition.capture.images import encode_crop
from knuckleid.schemas import Model, Page
from knuckleid.services.access import Access
from knuckleid.services.models import activation
from knuckleid.services.models.indexes import Indexes
from knuckleid.services.paging import page_of
from knuckleid.storage import galleries, models
from knuckleid.storage.models import ModelRow
from knuckleid.storage.rows import Window


def page(access: Access, indexes: Indexes, window: Window) -> Page[Model]:
    indexes.current_or_repair(access.gallery)  # gives a new gallery its built-in model
    with access.installation.database.read() as db:
        return page_of(models.page(db, access.gallery_id, window), _describe)


def read(access: Access, model_id: int) -> Model:
    with access.installation.database.read() as db:
        return _describe(models.get(db, access.gallery_id, model_id))


def read_active(access: Access, indexes: Indexes) -> Model:
    indexes.current_or_repair(access.gallery)
    with access.installation.database.snapshot() as db:
        active_id = galleries.get(db, access.gallery_id).model_id
        assert active_id
        return _describe(models.get(db, access.gallery_id, active_id))


def picture(access: Access, indexes: Indexes, model_id: int, feature: int) -> bytes:
    index = indexes.current_or_repair(access.gallery)
    model = index.model
    if model_id != index.model_id:
        with access.installation.database.snapshot() as db:
            row = models.get(db, access.gallery_id, model_id)
            model = activation.read_model(db, access.installation.cipher, row)
    if feature >= model.features_total:
        raise NotFoundError(f"The model has {model.features_total} features, counted from 0.")
    return encode_crop(model.picture(feature))


def activate(access: Access, model_id: int) -> Model:
    with access.installation.database.snapshot() as db:
        row = models.get(db, access.gallery_id, model_id)
        model = activation.read_model(db, access.installation.cipher, row)
    with activation.prepared(access, model_id, model) as (db, gallery):
        models.get(db, gallery.id, model_id)  # an erasure may have retired it meanwhile
        activation.switch(db, access, gallery, model_id)
        return _describe(models.get(db, gallery.id, model_id))


def _describe(row: ModelRow) -> Model:
    return Model(**vars(row), **row.summary)
