"""The counters behind the limits on door keys, shared by every process."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from knuckleid.clock import now
from knuckleid.storage import rows
from knuckleid.storage.rows import Record
from knuckleid.storage.tables import attempts

_IS_WANTED = attempts.c.digest == bindparam("wanted")
_FIND = select(attempts.c.failures, attempts.c.until).where(_IS_WANTED)
_LOCK = _FIND.with_for_update()
_CREATE = rows.insert_if_absent(attempts, "digest", "failures", "until")
_UPDATE = attempts.update().where(_IS_WANTED)


def find(db: Connection, digest: bytes) -> Record | None:
    return db.execute(_FIND, {"wanted": digest}).first()


def lock(db: Connection, digest: bytes) -> Record:
    while (counter := db.execute(_LOCK, {"wanted": digest}).first()) is None:
        db.execute(_CREATE, {"digest": digest, "failures": 0, "until": now()})
    return counter


def update(db: Connection, digest: bytes, failures: int, until: datetime) -> None:
    db.execute(_UPDATE, {"wanted": digest, "failures": failures, "until": until})


def forget(db: Connection, digest: bytes) -> None:
    db.execute(attempts.delete().where(attempts.c.digest == digest))
