from typing import Annotated

from fastapi import Query

from knuckleid.api.calls import Call
from knuckleid.api.guard import GALLERY, STAFF, SUBJECT, guarded_router, operation
from knuckleid.api.paging import ByName
from knuckleid.errors import ConflictError
from knuckleid.schemas import (
    GroupName,
    Line,
    NewSubject,
    Page,
    Standing,
    Standings,
    Subject,
    SubjectChange,
    SubjectId,
)
from knuckleid.services.people import standing as standings
from knuckleid.services.people import subjects

router = guarded_router("subjects")

Search = Annotated[Line | None, Query(description="Words that the id or the name must contain.")]


@router.post(
    GALLERY + "/subjects", status_code=201, **operation("Create a subject", STAFF, ConflictError)
)
async def create_subject(call: Call, new: NewSubject) -> Subject:
    return await call.in_gallery(subjects.create, new)


@router.get(GALLERY + "/subjects", **operation("List or search the subjects", STAFF))
async def list_subjects(
    call: Call,
    window: ByName,
    search: Search = None,
    suspended: bool | None = None,
    standing: Standing | None = None,
    group: GroupName | None = None,
) -> Page[Subject]:
    return await call.in_gallery(subjects.page, search, suspended, standing, group, window)


@router.get(GALLERY + "/standings", **operation("Count the subjects by their standing", STAFF))
async def count_standings(call: Call) -> Standings:
    return await call.in_gallery(standings.count)


@router.get(SUBJECT, **operation("Read a subject", STAFF))
async def read_subject(call: Call, subject_id: SubjectId) -> Subject:
    return await call.in_gallery(subjects.read, subject_id)


@router.patch(SUBJECT, **operation("Change a subject", STAFF, ConflictError))
async def update_subject(call: Call, subject_id: SubjectId, change: SubjectChange) -> Subject:
    return await call.in_gallery(subjects.update, subject_id, change)
