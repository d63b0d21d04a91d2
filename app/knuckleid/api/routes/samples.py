from typing import Annotated

from fastapi import Query, Response
from pydantic import ValidationError

from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, SEVERAL, STAFF, SUBJECT, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import (
    ConflictError,
    ConsentRequiredError,
    DamagedDataError,
    DuplicateKnuckleError,
    InvalidRequestError,
    UnusableImageError,
)
from knuckleid.schemas import Enrolment, EnrolmentDetails, Id, Page, Sample, SubjectId
from knuckleid.services.people import enrolment, samples

router = guarded_router("samples")

_SAMPLES = SUBJECT + "/samples"
_SAMPLE = _SAMPLES + "/{sample_id}"
_REFUSALS = (
    DuplicateKnuckleError,
    UnusableImageError,
    ConsentRequiredError,
    ConflictError,
)
_TEXTS = {
    "name": "The subject's name.",
    "consent": "Records consent with this statement.",
    "details": "A JSON object of further fields, as `POST subjects` takes them.",
}
Skip = Annotated[bool, Query(description="Enrol the usable images, and name the others.")]
Replace = Annotated[
    bool, Query(description="Delete the stored samples of each hand that the images show.")
]


@router.post(
    _SAMPLES,
    status_code=201,
    **operation("Enrol images", STAFF, *_REFUSALS, images=SEVERAL, texts=_TEXTS),
)
async def enrol(
    call: Call, subject_id: SubjectId, skip_unusable: Skip = False, replace: Replace = False
) -> Enrolment:
    """All is stored or nothing. Creates the subject if new. A repeated image adds nothing."""
    images = await call.read_images()
    asked = enrolment.Enrolling(subject_id, _details(call), skip_unusable, replace)
    return await call.in_gallery(enrolment.enrol, call.indexes, asked, images)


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


def _details(call: Call) -> EnrolmentDetails:
    try:
        texts = {name: it.decode() for name in _TEXTS if (it := call.texts.get(name.encode()))}
        given = EnrolmentDetails.model_validate_json(texts.pop("details", "{}"))
        return EnrolmentDetails.model_validate(given.model_dump(exclude_unset=True) | texts)
    except UnicodeDecodeError:
        raise InvalidRequestError("The parts that hold text must be in UTF-8.") from None
    except ValidationError as error:
        raise InvalidRequestError.listing(error.errors()) from None
