from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from knuckleid.api import uploads
from knuckleid.api.calls import Call
from knuckleid.api.guard import GALLERY, STAFF, guarded_router, operation
from knuckleid.errors import ConflictError, InvalidRequestError, KnuckleidError
from knuckleid.schemas.members import (
    ListColumns,
    ListFormat,
    ListOptions,
    ListReport,
    ListStep,
    require_list_size,
)
from knuckleid.schemas.time_zones import TimeZone
from knuckleid.services.access import Access
from knuckleid.services.members import export, importing

router = guarded_router("members")

_MEMBERS = GALLERY + "/members"
_LINES = "application/x-ndjson"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _taking_a_list(summary: str, *errors: type[KnuckleidError]) -> dict[str, Any]:
    arguments = operation(summary, STAFF, *errors)
    file = {"application/octet-stream": {"schema": {"format": "binary"}}}
    arguments["openapi_extra"]["requestBody"] = {"required": True, "content": file}
    return arguments


_IMPORT = _taking_a_list("Import a member list", ConflictError)
_IMPORT["responses"][200] = {"content": {_LINES: {}}}


@router.post(_MEMBERS, response_model=ListReport, **_IMPORT)
async def import_members(call: Call, options: Annotated[ListOptions, Query()]) -> Response:
    """The body is a CSV or .xlsx file. Each row is applied whole or not at all."""
    job = await call.in_gallery(importing.prepare, await _read_list(call), options)

    async def steps() -> AsyncIterator[ListStep]:
        batches = job.batches()
        done, total = 0, sum(map(len, batches))
        for batch in batches:
            yield ListStep(done=done, total=total)
            await call.in_gallery(importing.apply, batch)
            done += len(batch)
        yield ListStep(done=done, total=total, report=await call.in_gallery(lambda _: job.report()))

    if options.progress:
        return StreamingResponse(_as_lines(steps()), media_type=_LINES)
    (report,) = [step.report async for step in steps() if step.report]
    return Response(report.model_dump_json(), media_type="application/json")


@router.post(_MEMBERS + "/columns", **_taking_a_list("Read a member list's header"))
async def read_member_columns(call: Call, wanted: Annotated[ListFormat, Query()]) -> ListColumns:
    """Says which columns would be read as which fields, so that others can be mapped."""
    return await call.in_gallery(importing.read_columns, await _read_list(call), wanted)


@router.get(_MEMBERS + ".csv", **operation("Export the member list", STAFF, returns="text/csv"))
async def export_members(call: Call, time_zone: TimeZone | None = None) -> Response:
    return await _download(call, export.as_csv, time_zone, "members.csv", "text/csv")


@router.get(_MEMBERS + ".xlsx", **operation("Export it as a workbook", STAFF, returns=_XLSX))
async def export_members_workbook(call: Call, time_zone: TimeZone | None = None) -> Response:
    return await _download(call, export.as_xlsx, time_zone, "members.xlsx", _XLSX)


async def _read_list(call: Call) -> bytes:
    if call.headers.get("content-type", "").lower().startswith("multipart/"):
        raise InvalidRequestError("Send the file as the whole body, as `curl --data-binary` does.")
    return await uploads.read_whole(call, require_list_size)


async def _as_lines(steps: AsyncIterator[ListStep]) -> AsyncIterator[str]:
    step = ListStep(done=0, total=0)
    try:
        async for step in steps:
            yield step.model_dump_json() + "\n"
    except KnuckleidError as error:  # too late for a status
        step.error = f"{error} {step.done} changes were made. The same import makes the rest."
        yield step.model_dump_json() + "\n"


async def _download(
    call: Call, write: Callable[[Access, str | None], bytes], zone: str | None, name: str, kind: str
) -> Response:
    download = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(await call.in_gallery(write, zone), headers=download, media_type=kind)
