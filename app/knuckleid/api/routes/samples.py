from fastapi import Response

from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, SEVERAL, STAFF, SUBJECT, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import (
    ConsentRequiredError,
    DamagedDataError,
    DuplicateKnuckleError,
    UnusableImageError,
)
from knuckleid.schemas import Enrolment, EnrolmentDetails, Id, Page, Sample, SubjectId
from knuckleid.services.people import enrolment, samples

router = guarded_router("samples")

_SAMPLES = SUBJECT + "/samples"
_SAMPLE = _SAMPLES + "/{sample_id}"
_REFUSALS = (DuplicateKnuckleError, UnusableImageError, ConsentRequiredError)


@router.post(
    _SAMPLES, status_code=201, **operation("Enrol images", STAFF, *_REFUSALS, images=SEVERAL)
)
async def enrol(call: Call, subject_id: SubjectId) -> Enrolment:
    """All are stored or none. Creates the subject if new. A repeated image adds nothing."""
    images = await call.read_images()
    return await call.in_gallery(
        enrolment.enrol, call.indexes, subject_id, images, EnrolmentDetails()
    )


@router.get(_SAMPLES, **operation("List a subject's samples", STAFF))
async def list_samples(call: Call, subject_id: SubjectId, window: ByNumber) -> Page[Sample]:
    return await call.in_gallery(samples.page, subject_id, window)


@router.get(_SAMPLE, **operation("Read a sample", STAFF))
async def read_sample(call: Call, subject_id: SubjectId, sample_id: Id) -> Sample:
    return await call.in_gallery(samples.read, subject_id, sample_id)


@router.get(
    _SAMPLE + "/crop",
    **operation("Read a sample's crop", ADMINS, DamagedDataError, returns="image/png"),
)
async def read_crop(call: Call, subject_id: SubjectId, sample_id: Id) -> Response:
    crop = await call.in_gallery(samples.read_crop, subject_id, sample_id)
    return Response(crop, media_type="image/png")


@router.delete(_SAMPLE, status_code=204, **operation("Delete a sample", STAFF))
async def delete_sample(call: Call, subject_id: SubjectId, sample_id: Id) -> None:
    await call.in_gallery(samples.delete, subject_id, sample_id)
