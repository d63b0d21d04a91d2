"""Limits on the attempts of door keys.

Each is checked twice: before the costly matching, and again, under a lock, in the transaction
that decides. So attempts that arrive together, at any replicas, get no more than their share.
"""

import math
from abc import ABC, abstractmethod
from datetime import datetime, timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import TooManyAttemptsError
from knuckleid.schemas import Decision, EventType, Role
from knuckleid.services.access import Access
from knuckleid.services.audit import Actor
from knuckleid.storage import attempts
from knuckleid.storage.attempts import CounterRow

_MINUTE = timedelta(minutes=1)


class Limit(ABC):
    message: str

    def __init__(self, access: Access, digest: bytes) -> None:
        self._access = access
        self._settings = access.installation.settings
        self._digest = digest

    def check(self, db: Connection) -> None:
        if counter := attempts.find(db, self._digest):
            self._refuse_if_closed(counter)

    def count(self, db: Connection, decision: Decision, subject_key: int | None) -> None:
        counter = attempts.lock(db, self._digest)
        self._refuse_if_closed(counter)
        self._advance(db, counter, decision, subject_key)

    def _refuse_if_closed(self, counter: CounterRow) -> None:
        wait = (self._opens_at(counter) - now()).total_seconds()
        if wait > 0:
            raise TooManyAttemptsError(self.message, retry_after=math.ceil(wait))

    @abstractmethod
    def _opens_at(self, counter: CounterRow) -> datetime: ...

    @abstractmethod
    def _advance(
        self, db: Connection, counter: CounterRow, decision: Decision, subject_key: int | None
    ) -> None: ...


class Lockout(Limit):
    """NIST SP 800-63B: after five failures in a row, a wait before each further attempt."""

    message = "Too many failed attempts for this subject."

    def _opens_at(self, counter: CounterRow) -> datetime:
        is_locked = counter.failures >= self._settings.verify_failures
        return counter.until if is_locked else now() - _MINUTE

    def _advance(
        self, db: Connection, counter: CounterRow, decision: Decision, subject_key: int | None
    ) -> None:
        if decision is Decision.MATCH:
            attempts.forget(db, self._digest)
        elif decision is Decision.NO_MATCH:
            failures = counter.failures + 1
            until = now() + timedelta(seconds=self._settings.verify_lockout_seconds)
            attempts.update(db, self._digest, failures, until)
            if failures >= self._settings.verify_failures:
                self._access.record(
                    db, EventType.VERIFY_LOCKED, subject_key=subject_key, failures=failures
                )


class RateLimit(Limit):
    """A bucket that holds a minute's attempts and refills evenly; `until` is when it is full.

    So after a burst, the next person waits for one attempt's share of the minute only.
    """

    message = "Too many identify requests from this key."

    @property
    def _share(self) -> timedelta:
        return _MINUTE / self._settings.identifies_per_minute

    def _opens_at(self, counter: CounterRow) -> datetime:
        return counter.until - _MINUTE + self._share

    def _advance(
        self, db: Connection, counter: CounterRow, decision: Decision, subject_key: int | None
    ) -> None:
        attempts.update(db, self._digest, 0, max(counter.until, now()) + self._share)


def limit_for(access: Access, claimed_id: str | None) -> Limit | None:
    if access.caller.role is not Role.DOOR:
        return None
    if claimed_id is None:
        return RateLimit(access, access.installation.digest("identify", access.key_id))
    return Lockout(access, lockout_digest(access, claimed_id))


def lockout_digest(actor: Actor, subject_id: str) -> bytes:
    """The key of a lockout's counter: the claimed id, so that unknown ids lock like known ones."""
    return actor.installation.digest("verify", actor.gallery_id, subject_id)
