"""Reading the audit log."""

import csv
import io
import json
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from knuckleid.schemas import Caller, Event, EventFilter, Page, Role
from knuckleid.services.access import Access, require_all_galleries
from knuckleid.services.installation import Installation
from knuckleid.services.paging import page_of
from knuckleid.spreadsheets import inert
from knuckleid.storage import events
from knuckleid.storage.events import EventRow
from knuckleid.storage.rows import Window

# The byte order mark makes Excel read the file as UTF-8.
CSV_HEADER = "\ufeff" + ",".join(Event.model_fields) + "\r\n"


def page(access: Access, wanted: EventFilter, window: Window) -> Page[Event]:
    return _page(access.installation, access.caller, wanted, window, gallery_id=access.gallery_id)


def page_of_all(
    installation: Installation, caller: Caller, wanted: EventFilter, window: Window
) -> Page[Event]:
    require_all_galleries(caller)
    return _page(installation, caller, wanted, window, gallery_id=None)


def describe(row: EventRow, caller: Caller, time_zone: str | None = None) -> Event:
    event = Event.model_validate(row)
    if caller.role is not Role.ADMIN:
        event.score = None
    if time_zone:
        event.at = event.at.astimezone(ZoneInfo(time_zone))
    return event


def to_csv(entries: Iterable[Event]) -> str:
    lines = io.StringIO()
    writer = csv.writer(lines, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_cell, entry.model_dump(mode="json").values()) for entry in entries)
    return lines.getvalue()


def _page(
    installation: Installation,
    caller: Caller,
    wanted: EventFilter,
    window: Window,
    gallery_id: int | None,
) -> Page[Event]:
    conditions = wanted.model_dump(include=set(EventFilter.model_fields) - {"time_zone"})
    with installation.database.read() as db:
        found = events.page(db, window, gallery_id=gallery_id, **conditions)
    return page_of(found, lambda row: describe(row, caller, wanted.time_zone))


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    return inert(value) if isinstance(value, str) else value
