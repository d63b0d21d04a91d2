"""API keys."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.fields import GalleryName, Id, KeyName, Moment


class Role(StrEnum):
    DOOR = "door"
    ENROLLER = "enroller"
    AUDITOR = "auditor"
    ADMIN = "admin"


class NewKey(Input):
    name: KeyName
    role: Role
    galleries: Annotated[list[GalleryName], Field(min_length=1, max_length=100)] | None = Field(
        None, description="If left out: all for admin and auditor keys, else `default`."
    )
    expires_at: Moment | None = None


class Caller(Output):
    id: Id
    name: KeyName
    role: Role
    galleries: list[GalleryName] | None = Field(description="Null for all.")
    expires_at: Moment | None


class Key(Caller):
    status: Literal["valid", "expired", "revoked"]
    last_admin: bool = Field(description="Whether it is the one valid admin key for all galleries.")
    created_at: Moment
    revoked_at: Moment | None = Field(examples=[None])


class CreatedKey(Key):
    key: str = Field(description="Shown only this once.", examples=["kid_example"])
