"""Doors, their rules, and why a subject does or does not pass."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.decisions import Refusal
from knuckleid.schemas.fields import Count, GalleryName, GroupName, Id, KeyName, Moment
from knuckleid.schemas.time_zones import TimeZone

HEARTBEAT_SECONDS = 60
MIDNIGHT, END_OF_DAY = "00:00", "24:00"
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]"


class Day(StrEnum):
    """The days of the week, in the order of `datetime.weekday`."""

    MONDAY = "mon"
    TUESDAY = "tue"
    WEDNESDAY = "wed"
    THURSDAY = "thu"
    FRIDAY = "fri"
    SATURDAY = "sat"
    SUNDAY = "sun"


class Rule(Input):
    """Admits a group, by the clock on the wall at the door."""

    model_config = Input.model_config | {"serialize_by_alias": True}

    group: GroupName
    days: Annotated[list[Day], Field(min_length=1, max_length=7)] | None = Field(
        None, description="The days on which the hours begin. All, if left out."
    )
    start: Annotated[str, Field(pattern=f"^{_TIME}$", examples=["22:00"])] | None = Field(
        None, alias="from", description="Midnight, if left out."
    )
    until: Annotated[str, Field(pattern=f"^({_TIME}|24:00)$", examples=["06:00"])] | None = Field(
        None, description="Not included. If it is before `from`, it is on the next day."
    )

    @model_validator(mode="after")
    def _require_some_hours(self) -> Self:
        if (self.start or MIDNIGHT) == self.until:
            raise ValueError("from and until are the same; for the whole day, leave both out")
        return self


class DoorSettings(Input):
    """All of a door's settings. One that is left out gets its default."""

    time_zone: TimeZone | None = Field(None, description="Needed if a rule has days or hours.")
    rules: Annotated[list[Rule], Field(max_length=200)] | None = Field(
        None, description="Null admits every subject in good standing, and `[]` nobody."
    )
    accept_stills: bool = Field(False, description="Whether a still picture may open it.")
    tell_name_and_card: bool = Field(True, description="Whether a match gives the door these.")

    @model_validator(mode="after")
    def _require_time_zone(self) -> Self:
        if not self.time_zone and any(it.days or it.start or it.until for it in self.rules or ()):
            raise ValueError("rules with days or hours need a time_zone, such as Europe/Berlin")
        return self


class DoorFault(StrEnum):
    """What keeps a terminal or a kiosk from working."""

    CAMERA = "camera"
    CARD_READER = "card_reader"
    OUTPUT = "output"
    STOPPED = "stopped"


class DoorStatus(StrEnum):
    NEVER_SEEN = "never_seen"
    ONLINE = "online"
    FAULTY = "faulty"
    OFFLINE = "offline"


class Heartbeat(Input):
    fault: DoorFault | None = None


class Pairing(Output):
    code: str = Field(description="Shown only this once.", examples=["K7QM-2XPD"])
    expires_at: Moment


class PairingCode(Input):
    code: str = Field(max_length=64, examples=["K7QM-2XPD"])


class PairedKey(Output):
    """A new key of a door."""

    key: str = Field(description="Shown only this once.", examples=["kid_example"])
    key_id: Id
    gallery: GalleryName
    door: KeyName


class Door(Output):
    name: KeyName
    time_zone: TimeZone | None
    rules: list[Rule] | None
    accept_stills: bool
    tell_name_and_card: bool
    key_ids: list[Id] = Field(description="Its valid keys.")
    status: DoorStatus = Field(description="By its heartbeats.")
    fault: DoorFault | None = Field(description="What the last one reported.", examples=[None])
    last_seen_at: Moment | None
    mqtt_topic: str | None = Field(
        description="Null until it has had a key.", examples=["knuckleid/doors/7"]
    )
    created_at: Moment


class Group(Output):
    name: GroupName
    subjects: Count
    doors: list[KeyName] = Field(description="Those with a rule for it.")


class Admission(Output):
    """Whether a subject, once recognised, passes a door at a time."""

    allowed: bool
    reason: Refusal | None = Field(examples=["outside_hours"])
    explanation: str = Field(examples=["No rule admits their groups on Sun at 23:10."])
    rule: Rule | None = Field(description="The first rule that admits them.", examples=[None])
    at: Moment = Field(description="In the door's time zone.")


class Lockout(Output):
    """A subject's failed attempts, and what follows from them."""

    failures: Count = Field(description="In a row.")
    locked: bool
    until: Moment | None = Field(description="Null while locked: until an operator unlocks them.")
