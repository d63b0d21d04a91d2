from typing import Annotated

from fastapi import Path, Response

from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, GALLERY, STAFF, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import DamagedDataError, StaleFormatError
from knuckleid.schemas import Id, Model, Page
from knuckleid.services.models import catalogue

router = guarded_router("models")

_MODELS = GALLERY + "/models"
_MODEL = _MODELS + "/{model_id}"
_UNREADABLE = (DamagedDataError, StaleFormatError)


@router.get(_MODELS, **operation("List the models, newest first", STAFF))
async def list_models(call: Call, window: ByNumber) -> Page[Model]:
    return await call.in_gallery(catalogue.page, call.indexes, window)


@router.get(_MODELS + "/active", **operation("Read the model that serves", STAFF))
async def read_active_model(call: Call) -> Model:
    return await call.in_gallery(catalogue.read_active, call.indexes)


@router.get(_MODEL, **operation("Read a model", STAFF))
async def read_model(call: Call, model_id: Id) -> Model:
    return await call.in_gallery(catalogue.read, model_id)


@router.get(
    _MODEL + "/features/{feature}/picture",
    **operation("See an Eigen or Fisher knuckle", ADMINS, *_UNREADABLE, returns="image/png"),
)
async def read_feature_picture(
    call: Call, model_id: Id, feature: Annotated[int, Path(ge=0, examples=[0])]
) -> Response:
    picture = await call.in_gallery(catalogue.picture, call.indexes, model_id, feature)
    return Response(picture, media_type="image/png")


@router.post(_MODEL + "/activate", **operation("Roll back to a model", ADMINS, *_UNREADABLE))
async def activate_model(call: Call, model_id: Id) -> Model:
    """Answers once the model serves, having indexed the samples that it lacked."""
    return await call.in_gallery(catalogue.activate, model_id)
