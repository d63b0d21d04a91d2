from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from knuckleid.api.calls import Call
from knuckleid.api.guard import AUDITORS, GALLERY, guarded_router, operation
from knuckleid.schemas import Event, EventFilter, EventQuery, Page
from knuckleid.services.events import log
from knuckleid.storage.rows import Window

router = guarded_router("events")

Filter = Annotated[EventFilter, Query()]
PagedFilter = Annotated[EventQuery, Query()]
_CSV_PAGE = 200  # formatting one takes the event loop a few milliseconds


@router.get(GALLERY + "/events", **operation("Read a gallery's audit log, newest first", AUDITORS))
async def list_events(call: Call, wanted: PagedFilter) -> Page[Event]:
    return await call.in_gallery(log.page, wanted, Window(wanted.cursor, wanted.limit))


@router.get(
    GALLERY + "/events.csv",
    **operation("Export a gallery's audit log", AUDITORS, returns="text/csv"),
)
async def export_events(call: Call, wanted: Filter) -> Response:
    return await _as_csv(lambda window: call.in_gallery(log.page, wanted, window))


@router.get("/v1/events", **operation("Read the whole audit log, newest first", AUDITORS))
async def list_all_events(call: Call, wanted: PagedFilter) -> Page[Event]:
    """Every gallery's events, and those of keys. Needs a key for all galleries."""
    window = Window(wanted.cursor, wanted.limit)
    return await call.in_installation(log.page_of_all, wanted, window)


@router.get(
    "/v1/events.csv", **operation("Export the whole audit log", AUDITORS, returns="text/csv")
)
async def export_all_events(call: Call, wanted: Filter) -> Response:
    return await _as_csv(lambda window: call.in_installation(log.page_of_all, wanted, window))


async def _as_csv(fetch: Callable[[Window], Awaitable[Page[Event]]]) -> Response:
    async def lines(page: Page[Event]) -> AsyncIterator[str]:
        yield log.CSV_HEADER + log.to_csv(page.items)
        while page.next_cursor:
            page = await fetch(Window(int(page.next_cursor), _CSV_PAGE))
            yield log.to_csv(page.items)

    # The first page comes before the answer begins, while a refusal can still have its status.
    first = await fetch(Window(None, _CSV_PAGE))
    download = {"Content-Disposition": 'attachment; filename="events.csv"'}
    return StreamingResponse(lines(first), headers=download, media_type="text/csv")
