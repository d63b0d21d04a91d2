"""What every route shares: strict input, pages and errors."""

from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

PAGE = 100
MAX_PAGE = 1000

Item = TypeVar("Item")


def _without_defaults(schema: dict[str, Any]) -> None:
    """Drop the fields' defaults, since generated clients demand a field that has one."""
    for field in schema.get("properties", {}).values():
        field.pop("default", None)


class Input(BaseModel):
    # A misspelt "suspended" must be an error, not a door that stays open.
    model_config = ConfigDict(extra="forbid", json_schema_extra=_without_defaults)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(Output, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(
        description="Pass it as `cursor` for the next page. Null on the last.", examples=[None]
    )


class Problem(Output):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Stable, for programs.")
    detail: str = Field(description="For people.")
    image: int | None = Field(None, description="The image at fault, counted from 0.")
    reason: str | None = Field(None, description="Why that image is unusable.")
    subject_id: str | None = Field(None, description="Whom that image's knuckle belongs to.")
    fields: dict[str, str] | None = Field(None, description="What to do about each faulty field.")


class Health(Output):
    status: Literal["ok"] = "ok"
