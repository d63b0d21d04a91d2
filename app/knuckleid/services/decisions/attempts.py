"""Identify and verify: recognition first, then the door's rules in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from knuckleid.clock import Stopwatch, now
from knuckleid.errors import ForbiddenError
from knuckleid.schemas import Answer, Decision, EventType, Refusal, Role
from knuckleid.services import audit
from knuckleid.services.access import Access
from knuckleid.services.decisions import evidence, policy
from knuckleid.services.decisions.attempt_limits import Limit, limit_for
from knuckleid.services.decisions.matching import Finding, match
from knuckleid.services.decisions.retries import Retry
from knuckleid.services.models.indexes import Indexes
from knuckleid.services.pictures import image_digest
from knuckleid.services.tokens import Match
from knuckleid.storage import replays, subjects
from knuckleid.storage.subjects import SubjectRow

_ACTIVITY_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class Attempt:
    images: Sequence[bytes]
    claimed_id: str | None  # None to identify
    idempotency_key: str | None = None
    explain: bool = False

    @property
    def operation(self) -> str:
        return "identify" if self.claimed_id is None else "verify"


def decide(access: Access, indexes: Indexes, attempt: Attempt, stopwatch: Stopwatch) -> Answer:
    is_admin = access.caller.role is Role.ADMIN
    if attempt.explain and not is_admin:
        raise ForbiddenError("Only an admin key may ask for an explanation.")
    limit = limit_for(access, attempt.claimed_id)
    retry = _retry_for(access, attempt)
    if first_answer := _look_ahead(access, limit, retry):
        return first_answer
    stopwatch.lap("admission")
    finding = match(access, indexes, attempt.images, attempt.claimed_id, stopwatch)
    stopwatch.lap("search")
    with access.installation.database.write(durable=False) as db:
        subject = subjects.hold(db, finding.subject_key) if finding.subject_key else None
        if retry and (first_answer := retry.reserve(db)):
            return first_answer
        answer = _conclude(db, access, attempt, finding, subject, limit)
        if is_admin:
            evidence.add_scores(db, answer, finding, subject)
        if retry:
            retry.keep(db, answer, subject.id if subject else None)
    stopwatch.lap("record")
    if attempt.explain:  # it holds the probe, so it is not kept for a retry
        answer.explanation = evidence.explanation(access, finding)
    return answer


def _retry_for(access: Access, attempt: Attempt) -> Retry | None:
    if attempt.idempotency_key is None:
        return None
    return Retry(access, attempt.idempotency_key, attempt.images, attempt.claimed_id)


def _look_ahead(access: Access, limit: Limit | None, retry: Retry | None) -> Answer | None:
    """Spare the matching where the request has been answered, or is over its limit."""
    if limit or retry:
        with access.installation.database.read() as db:
            if retry and (first_answer := retry.first_answer(db)):
                return first_answer
            if limit:
                limit.check(db)
    return None


def _conclude(
    db: Connection,
    access: Access,
    attempt: Attempt,
    finding: Finding,
    subject: SubjectRow | None,
    limit: Limit | None,
) -> Answer:
    at = now()
    subject_key = subject.id if subject else None
    answer = _judge(db, access, finding, subject, at)
    if limit:
        limit.count(db, answer.decision, subject_key)
    if access.installation.settings.log_decisions:
        answer.event_id = audit.record(
            db,
            access.installation,
            EventType(f"decision.{answer.decision}"),
            access.gallery_id,
            at,
            key_id=access.key_id,
            subject_key=subject_key,
            model_id=finding.model_id,
            operation=attempt.operation,
            reason=answer.reason,
            score=finding.score,
        )
    if subject and answer.decision is Decision.MATCH:
        _note_acceptance(db, access, finding, subject, at)
        answer.token = _token(access, attempt, subject, answer.event_id, at)
    elif access.caller.role is Role.DOOR and answer.decision is Decision.NO_MATCH:
        # Any other reason would tell a door which ids exist, or that a guess was close.
        answer.reason = Refusal.REPLAY if answer.reason == Refusal.REPLAY else None
    return answer


def _judge(
    db: Connection, access: Access, finding: Finding, subject: SubjectRow | None, at: datetime
) -> Answer:
    if finding.retake:
        return Answer(decision=Decision.RETAKE, reason=finding.retake, advice=finding.retake.advice)
    if _is_replay(db, access, finding):
        return Answer(decision=Decision.NO_MATCH, reason=Refusal.REPLAY)
    if finding.refusal or subject is None:
        return Answer(decision=Decision.NO_MATCH, reason=finding.refusal or Refusal.UNKNOWN_SUBJECT)
    if refusal := policy.refusal(access.gallery, subject, at):
        return Answer(decision=Decision.NO_MATCH, reason=refusal)
    return Answer(decision=Decision.MATCH, subject_id=subject.external_id)


def _is_replay(db: Connection, access: Access, finding: Finding) -> bool:
    """Whether a door has sent a known image. The subject's lock lets only one copy pass."""
    if access.caller.role is not Role.DOOR:
        return False
    return any(replays.is_known(db, image_digest(access, picture)) for picture in finding.pictures)


def _note_acceptance(
    db: Connection, access: Access, finding: Finding, subject: SubjectRow, at: datetime
) -> None:
    for picture in finding.pictures:
        replays.remember(db, image_digest(access, picture), subject.id)
    if at - subject.last_active_at > _ACTIVITY_PRECISION:
        subjects.update(db, subject, last_active_at=at)


def _token(
    access: Access, attempt: Attempt, subject: SubjectRow, event_id: int | None, at: datetime
) -> str:
    facts = Match(
        event_id=event_id,
        at=at,
        expires_at=audit.match_expiry(access.installation, at),
        gallery=access.gallery.name,
        subject_id=subject.external_id,
        operation=attempt.operation,
        key_id=access.caller.id,
        key_name=access.caller.name,
        key_role=access.caller.role,
    )
    return access.installation.signer.sign(facts)
