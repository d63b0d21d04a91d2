from collections.abc import AsyncIterator

from fastapi import Response
from fastapi.responses import StreamingResponse

from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, GALLERY, STAFF, SUBJECT, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.errors import ConflictError
from knuckleid.schemas import Erasure, Id, NewConsent, Page, Subject, SubjectExport, SubjectId
from knuckleid.services.people import consent, erasure, export
from knuckleid.storage.rows import Window

router = guarded_router("privacy")

_ERASURE = GALLERY + "/erasures/{erasure_id}"
_EVENTS = 500  # of an export, that are in memory at a time


@router.put(SUBJECT + "/consent", **operation("Record a subject's consent", STAFF, ConflictError))
async def record_consent(call: Call, subject_id: SubjectId, new: NewConsent) -> Subject:
    """Creates the subject if new, unless one of that id has been erased."""
    return await call.in_gallery(consent.record, subject_id, new)


@router.delete(SUBJECT + "/consent", **operation("Withdraw a subject's consent", STAFF))
async def withdraw_consent(call: Call, subject_id: SubjectId) -> Subject:
    """The subject then neither matches nor enrols."""
    return await call.in_gallery(consent.withdraw, subject_id)


@router.get(
    SUBJECT + "/export",
    response_model=SubjectExport,
    **operation("Export all that is held on a subject", ADMINS),
)
async def export_subject(call: Call, subject_id: SubjectId) -> Response:
    subject_key, rest = await call.in_gallery(export.export, subject_id)

    async def parts() -> AsyncIterator[str]:
        yield rest.model_dump_json(exclude={"events"}).removesuffix("}") + ',"events":['
        cursor = None
        while True:
            page = await call.in_gallery(export.history, subject_key, Window(cursor, _EVENTS))
            comma = "," if cursor and page.items else ""
            yield comma + ",".join(event.model_dump_json() for event in page.items)
            if page.next_cursor is None:
                break
            cursor = int(page.next_cursor)
        yield "]}"

    return StreamingResponse(parts(), media_type="application/json")


@router.delete(SUBJECT, status_code=204, **operation("Erase a subject", STAFF))
async def erase_subject(call: Call, subject_id: SubjectId, response: Response) -> None:
    """No process matches the subject after this. `Location` names the erasure, to follow it."""
    erasure_id = await call.in_gallery(erasure.erase, subject_id)
    response.headers["Location"] = _ERASURE.format(erasure_id=erasure_id, **call.path_params)


@router.get(GALLERY + "/erasures", **operation("List the erasures, newest first", STAFF))
async def list_erasures(call: Call, window: ByNumber) -> Page[Erasure]:
    return await call.in_gallery(erasure.page, window)


@router.get(_ERASURE, **operation("See whether an erasure is complete", STAFF))
async def read_erasure(call: Call, erasure_id: Id) -> Erasure:
    """Complete means that the files are scrubbed, and no model that saw the person is left."""
    return await call.in_gallery(erasure.read, erasure_id)
