"""The periods in which a server was running, in the order in which they happened."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from knuckleid.storage.rows import Entity, Window
from knuckleid.storage.tables import uptime

_BATCH = 32


@dataclass(frozen=True)
class PeriodRow:
    """A time without a break, by the clock as it then was."""

    id: int
    began_at: datetime
    ended_at: datetime


_PERIODS = Entity(PeriodRow, uptime)

update = _PERIODS.update


def begin(db: Connection, at: datetime) -> None:
    _PERIODS.insert(db, began_at=at, ended_at=at)


def newest_first(db: Connection) -> Iterator[PeriodRow]:
    window = Window(None, 1)
    while found := _PERIODS.page(
        db, _PERIODS.select, uptime.c.id, window, newest_first=True
    ).records:
        yield from found
        window = Window(found[-1].id, _BATCH)
