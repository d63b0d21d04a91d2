from knuckleid.api.calls import Call
from knuckleid.api.guard import GALLERY, STAFF, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import ConflictError
from knuckleid.schemas import Id, Page, Training
from knuckleid.services.models import trainings

router = guarded_router("trainings")

_TRAININGS = GALLERY + "/trainings"
_TRAINING = _TRAININGS + "/{training_id}"


@router.post(_TRAININGS, status_code=202, **operation("Ask for a training", STAFF))
async def start_training(call: Call) -> Training:
    """The job will see all that is enrolled by now."""
    return await call.in_gallery(trainings.request)


@router.get(_TRAININGS, **operation("List the trainings, newest first", STAFF))
async def list_trainings(call: Call, window: ByNumber) -> Page[Training]:
    return await call.in_gallery(trainings.page, window)


@router.get(_TRAINING, **operation("Follow a training", STAFF))
async def read_training(call: Call, training_id: Id) -> Training:
    return await call.in_gallery(trainings.read, training_id)


@router.post(_TRAINING + "/cancel", **operation("Cancel a training", STAFF, ConflictError))
async def cancel_training(call: Call, training_id: Id) -> Training:
    return await call.in_gallery(trainings.cancel, training_id)
