"""Limits on the attempts of door keys: an allowance for each key, and a lockout for each subject.

Each is checked twice: before the costly matching, and again, under a lock, in the transaction
that decides. So attempts that arrive together, at any replicas, get no more than their share.
"""

import math
from abc import ABC, abstractmethod
from datetime import timedelta

from sqlalchemy import Connection

from knuckleid.clock import CLOCK_SKEW_SECONDS, now
from knuckleid.errors import TooManyAttemptsError
from knuckleid.schemas import Answer, Decision, EventType, Lockout, Refusal
from knuckleid.services.audit import Actor
from knuckleid.services.decisions.claims import Claim
from knuckleid.storage import attempts
from knuckleid.storage.attempts import CounterRow

# NIST SP 800-63B allows a biometric no more failures in a row, and suggests waits that grow from
# 30 seconds to an hour.
MOST_FAILURES = 50
_MOST_GROWTH = 120


class Limit(ABC):
    """A counter in the database that can make an attempt wait."""

    def __init__(self, actor: Actor, *whose: object) -> None:
        self._actor = actor
        self._digest = actor.installation.digest(*whose)

    def check(self, db: Connection) -> None:
        """Raise TooManyAttemptsError if an attempt has to wait."""
        if counter := attempts.find(db, self._digest):
            self._refuse_if_closed(counter)

    def hold(self, db: Connection) -> CounterRow:
        """Check, and keep other attempts from counting until the transaction ends."""
        counter = attempts.lock(db, self._digest)
        self._refuse_if_closed(counter)
        return counter

    @abstractmethod
    def _refuse_if_closed(self, counter: CounterRow) -> None: ...


def _seconds_left(counter: CounterRow, longest: float) -> float:
    """The time until the counter's. More than `longest` is none: the clock has been set back."""
    seconds = (counter.until - now()).total_seconds()
    return seconds if 0 < seconds <= longest + CLOCK_SKEW_SECONDS else 0


class Allowance(Limit):
    """A key's bucket that holds a minute's attempts and refills evenly; `until` is when it is full.

    So after a burst, the next person waits for one attempt's share of the minute only.
    """

    def __init__(self, actor: Actor, what: str, per_minute: int) -> None:
        super().__init__(actor, what, actor.key_id)
        self._what, self._share = what, 60 / per_minute

    def spend(self, db: Connection, counter: CounterRow) -> None:
        seconds = _seconds_left(counter, 60) + self._share
        attempts.update(db, self._digest, until=now() + timedelta(seconds=seconds))

    def _refuse_if_closed(self, counter: CounterRow) -> None:
        wait = _seconds_left(counter, 60) + self._share - 60
        if wait > 0:
            message = f"Too many {self._what} from this key."
            raise TooManyAttemptsError(message, reason="rate_limit", retry_after=math.ceil(wait))


class FailureLimit(Limit):
    """A count of failures in a row. Waits begin after a few and grow; in the end it stays shut."""

    def __init__(self, actor: Actor, whose: int | Claim) -> None:
        """`whose` is a subject's key, or else a claim that leads to nobody, which locks alike."""
        name = whose.identity if isinstance(whose, Claim) else whose
        super().__init__(actor, "lockout", actor.gallery_id, name)
        self._subject_key = None if isinstance(whose, Claim) else whose

    def state(self, db: Connection) -> Lockout:
        return self._state(attempts.find(db, self._digest) or CounterRow(0, now()))

    def fail(self, db: Connection) -> None:
        failures = attempts.lock(db, self._digest).failures + 1
        wait, key = self._wait_after(failures), self._subject_key
        until = now() + timedelta(seconds=wait)
        attempts.update(db, self._digest, failures=failures, until=until, subject_key=key)
        if wait or failures >= MOST_FAILURES:
            seconds = wait if failures < MOST_FAILURES else None
            kind = EventType.VERIFY_LOCKED
            self._actor.record(db, kind, subject_key=key, failures=failures, seconds=seconds)

    def clear(self, db: Connection) -> None:
        attempts.forget(db, self._digest)

    def _wait_after(self, failures: int) -> float:
        settings = self._actor.installation.settings
        excess = failures - settings.verify_failures
        return 0 if excess < 0 else settings.verify_lockout_seconds * min(1 << excess, _MOST_GROWTH)

    def _state(self, counter: CounterRow) -> Lockout:
        if counter.failures >= MOST_FAILURES:
            return Lockout(failures=counter.failures, locked=True, until=None)
        wait = self._wait_after(counter.failures)
        until = counter.until if wait and _seconds_left(counter, wait) else None
        return Lockout(failures=counter.failures, locked=bool(until), until=until)

    def _refuse_if_closed(self, counter: CounterRow) -> None:
        state, message = self._state(counter), "Too many failed attempts for this subject."
        if state.until:
            wait = max(1, math.ceil((state.until - now()).total_seconds()))
            raise TooManyAttemptsError(message, reason=Refusal.LOCKED, retry_after=wait)
        if state.locked:
            raise TooManyAttemptsError(f"{message} An operator must unlock.", reason=Refusal.LOCKED)


class AttemptLimits:
    """The limits that one attempt at a door meets, and how its answer counts against them."""

    def __init__(self, actor: Actor, claim: Claim | None, subject_key: int | None) -> None:
        """`subject_key` is that of whom a verify claims, or whom an identify has recognised."""
        settings, whose = actor.installation.settings, subject_key or claim
        self._is_verify = claim is not None
        self._failures = FailureLimit(actor, whose) if whose else None
        self._allowance = (
            Allowance(actor, "failed verifies", settings.failed_verifies_per_minute)
            if claim
            else Allowance(actor, "identify requests", settings.identifies_per_minute)
        )

    def check(self, db: Connection) -> None:
        if self._failures:
            self._failures.check(db)
        self._allowance.check(db)

    def count(self, db: Connection, answer: Answer, *, is_hand_refused: bool) -> Answer:
        """Count the answer, and return the one that stands. The subject's row must be held."""
        if self._is_verify:
            self._count_verify(db, answer.decision)
            return answer
        self._allowance.spend(db, self._allowance.hold(db))
        if self._failures is None:
            return answer
        state = self._failures.state(db)
        if answer.decision is Decision.MATCH:
            if state.locked:  # no 429, which would tell the door that the hand is known
                return Answer(decision=Decision.NO_MATCH, reason=Refusal.LOCKED)
            if state.failures:
                self._failures.clear(db)
        elif is_hand_refused and not state.locked:
            self._failures.fail(db)
        return answer

    def _count_verify(self, db: Connection, decision: Decision) -> None:
        """Every refusal counts, even by a rule. Else the count would tell a door the cause."""
        assert self._failures
        if decision is Decision.RETAKE:
            return
        self._failures.hold(db)
        counter = self._allowance.hold(db)  # for a match too: it may be one guess of a burst
        if decision is Decision.MATCH:
            self._failures.clear(db)
        else:
            self._failures.fail(db)
            self._allowance.spend(db, counter)
