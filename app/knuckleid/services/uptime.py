"""How long doors could be served, which is the time that counts before anything is deleted.

The clock alone will not do: after an outage, or while it is wrong, everything looks overdue. So
each server process notes that it runs, and a start or a jump of the clock begins a new period.
"""

import time
from datetime import datetime, timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import UnavailableError
from knuckleid.storage import uptime
from knuckleid.storage.database import Database

BEAT_SECONDS = 5
_LONGEST_GAP = timedelta(minutes=2)  # between beats; it covers replicas' clocks that differ too
_SETTLING = timedelta(hours=1)


class UptimeRecorder:
    """One server process's note that it runs, which also proves that the database takes writes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._beaten_at: float | None = None

    def beat(self) -> None:
        with self._database.write(durable=False) as db:
            period, at = next(uptime.newest_first(db)), now()
            if self._beaten_at is None or abs(at - period.ended_at) > _LONGEST_GAP:
                uptime.begin(db, at)
            else:
                uptime.update(db, period.id, ended_at=max(at, period.ended_at))
        self._beaten_at = time.monotonic()

    def require_writable(self) -> None:
        """Raise UnavailableError if a decision could not be logged now."""
        if self._beaten_at is None or time.monotonic() - self._beaten_at > 1:
            self.beat()
        # On a full disk, a beat may still find room in a page where a new event finds none.
        if time.monotonic() - self._database.write_failed_at < BEAT_SECONDS:
            raise UnavailableError("The database has refused a write. Is its disk full?")


def ago(db: Connection, span: timedelta) -> datetime:
    """A time such that the service has run for `span` since anything that is dated before it."""
    latest = now() - span
    for period in uptime.newest_first(db):
        if span <= period.ended_at - period.began_at:
            return min(latest, period.ended_at - span)
        span -= period.ended_at - period.began_at
        latest = min(latest, period.began_at - _LONGEST_GAP)  # the clock may have been behind
    return latest


def settled_now(db: Connection) -> datetime:
    """The time, but with a leap forward believed only once it has held for an hour."""
    return min(now(), ago(db, _SETTLING) + 2 * _SETTLING)
