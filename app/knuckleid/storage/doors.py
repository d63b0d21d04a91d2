"""Doors."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import NotFoundError
from knuckleid.storage.rows import Entity, Rows, Window
from knuckleid.storage.tables import doors


@dataclass(frozen=True)
class DoorRow:
    """A door. Its rules are as the API writes them."""

    id: int
    gallery_id: int
    name: str
    time_zone: str | None
    rules: list[dict[str, Any]] | None
    accept_stills: bool
    tell_name_and_card: bool
    first_key_id: int | None
    last_seen_at: datetime | None
    fault: str | None
    pairing_expires_at: datetime | None
    pairing_key_id: int | None
    created_at: datetime


DOORS = Entity(DoorRow, doors)

update = DOORS.update
delete = DOORS.delete


def add(db: Connection, gallery_id: int, name: str, **values: object) -> DoorRow:
    return DOORS.insert(db, gallery_id=gallery_id, name=name, created_at=now(), **values)


def find(db: Connection, gallery_id: int, name: str) -> DoorRow | None:
    is_wanted = (doors.c.gallery_id == gallery_id) & (doors.c.name == name)
    return DOORS.first(db, DOORS.select.where(is_wanted))


def get(db: Connection, gallery_id: int, name: str) -> DoorRow:
    door = find(db, gallery_id, name)
    if door is None:
        raise NotFoundError(f"There is no door {name!r}.")
    return door


def awaiting_pairing(db: Connection, digest: bytes) -> DoorRow | None:
    is_wanted = (doors.c.pairing_digest == digest) & (doors.c.pairing_expires_at > now())
    return DOORS.first(db, DOORS.select.where(is_wanted))


def every(db: Connection) -> Sequence[DoorRow]:
    return DOORS.all(db, DOORS.select.order_by(doors.c.id))


def page(db: Connection, gallery_id: int, window: Window) -> Rows[DoorRow]:
    return DOORS.page_in_gallery(db, gallery_id, window, newest_first=False)
