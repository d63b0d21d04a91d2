"""The counters behind the limits on door keys, shared by every process."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.rows import Entity
from knuckleid.storage.tables import attempts


@dataclass(frozen=True)
class CounterRow:
    """The state of one limit."""

    failures: int
    until: datetime


_COUNTERS = Entity(CounterRow, attempts)

_IS_WANTED = attempts.c.digest == bindparam("wanted")
_FIND = _COUNTERS.select.where(_IS_WANTED)
_LOCK = _FIND.with_for_update()
_CREATE = rows.insert_if_absent(attempts, "digest", "failures", "until")
_UPDATE = attempts.update().where(_IS_WANTED)


def find(db: Connection, digest: bytes) -> CounterRow | None:
    return _COUNTERS.first(db, _FIND, wanted=digest)


def lock(db: Connection, digest: bytes) -> CounterRow:
    while (counter := _COUNTERS.first(db, _LOCK, wanted=digest)) is None:
        db.execute(_CREATE, {"digest": digest, "failures": 0, "until": now()})
    return counter


def update(db: Connection, digest: bytes, **values: object) -> None:
    db.execute(_UPDATE, {"wanted": digest, **values})


def forget(db: Connection, digest: bytes) -> None:
    db.execute(attempts.delete().where(attempts.c.digest == digest))
