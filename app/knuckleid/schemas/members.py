"""A member list: how to read it, and what it changes."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from knuckleid.errors import RequestTooLargeError
from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.fields import Count, Line
from knuckleid.schemas.time_zones import TimeZone

MAX_LIST_BYTES = 16 << 20
MAX_LIST_ROWS = 100_000

DateOrder = Literal["dmy", "mdy", "ymd"]


def require_list_size(size: int) -> None:
    if size > MAX_LIST_BYTES:
        raise RequestTooLargeError(f"A member list may be {MAX_LIST_BYTES >> 20} MB at most.")


class ListField(StrEnum):
    """What a column can hold, by the name that its header has unless it is mapped."""

    ID = "id"
    NAME = "name"
    CARD = "card"
    GROUPS = "groups"
    VALID_FROM = "valid_from"
    VALID_UNTIL = "valid_until"
    SUSPENDED = "suspended"
    PHOTO = "photo"


class ListFormat(Input):
    """What a file does not always say of itself."""

    column: Annotated[list[Line], Field(max_length=50)] = Field(
        [], description="`FIELD=HEADER` reads that column as the field, and `FIELD=` none."
    )
    encoding: Line | None = Field(None, description="Of a CSV file not in Unicode or Windows-1252.")
    sheet: Line | None = Field(None, description="Of a workbook in which several have ids.")


class ListOptions(ListFormat):
    date_order: DateOrder | None = Field(None, description="Of dates like 01/02/2030.")
    time_zone: TimeZone | None = Field(None, description="Of dates. That of the doors, else UTC.")
    with_photos: bool = Field(False, description="Leave the rows that need photos to the caller.")
    suspend_missing: bool = Field(False, description="Suspend the subjects whom no row names.")
    confirm_suspending: int = Field(0, ge=0, description="So many may be, even if over a tenth.")
    preview: bool = Field(False, description="Change nothing, and say what would change.")
    progress: bool = Field(False, description="Answer with a line of JSON for each `ListStep`.")


class ListColumns(Output):
    header: list[str] = Field(examples=[["Member no.", "Name", "Phone"]])
    columns: dict[ListField, list[str]] = Field(examples=[{"id": ["Member no."], "name": ["Name"]}])
    ignored: list[str] = Field(examples=[["Phone"]])


class Effect(StrEnum):
    """What a list does to one subject."""

    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    SUSPENDED = "suspended"  # since no row names them
    AWAITS_PHOTOS = "awaits_photos"
    ENROLLED = "enrolled"  # set by the caller, once it has sent those photos
    ERASED = "erased"  # before, so the row is passed over
    REFUSED = "refused"


class ListRow(Output):
    row: int | None = Field(description="As a spreadsheet counts. Null if missing.", examples=[2])
    id: str = Field(examples=["001001"])
    effect: Effect
    changes: dict[str, dict[str, Any]] = Field({}, examples=[{"name": {"old": None, "new": "A"}}])
    detail: str | None = Field(None, description="Why it is not applied.", examples=[None])
    photos: list[str] = Field([], description="The files that it awaits.", examples=[[]])
    details: dict[str, Any] | None = Field(None, description="To enrol them with.", examples=[None])


class ListReport(ListColumns):
    applied: bool = Field(description="False for a preview.")
    time_zone: str = Field(examples=["Europe/Berlin"])
    date_order: DateOrder | None = Field(description="As given, or as the list's dates prove it.")
    missing: Count = Field(description="Subjects who are not suspended, and whom no row names.")
    needs_confirmation: bool = Field(description="Whether they are over a tenth of all those.")
    counts: dict[Effect, int] = Field(examples=[{"created": 1}])
    rows: list[ListRow] = Field(description="All but the unchanged.")


class ListStep(Output):
    """How far an import has come. The last has a `report` or an `error`."""

    done: int
    total: int
    report: ListReport | None = None
    error: str | None = None
