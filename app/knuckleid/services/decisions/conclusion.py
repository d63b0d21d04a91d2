"""What every attempt goes through, however its pictures came: limits, rules, the log, the token."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.errors import TooManyAttemptsError
from knuckleid.schemas import Answer, Decision, EventType, Refusal, Role
from knuckleid.services import audit, cards
from knuckleid.services.access import Access
from knuckleid.services.decisions import door_rules, evidence, liveness
from knuckleid.services.decisions.attempt_limits import Allowance, AttemptLimits
from knuckleid.services.decisions.claims import Attempt, Claim
from knuckleid.services.decisions.liveness import Liveness
from knuckleid.services.decisions.matching import Finding
from knuckleid.services.decisions.retries import Retry
from knuckleid.services.pictures import image_digest
from knuckleid.services.tokens import Match
from knuckleid.storage import replays, subjects
from knuckleid.storage.subjects import SubjectRow

_ACTIVITY_PRECISION = timedelta(minutes=1)
_LOGGED_BLOCKS_PER_MINUTE = 60  # for each key, so that a flood cannot fill the disk


def begin(access: Access, claim: Claim | None) -> Attempt:
    """Look up the claim, and refuse an attempt that is over a limit before it costs anything."""
    attempt = Attempt()
    if claim:
        with access.installation.database.read() as db:
            attempt = Attempt(claim, claim.subject_key(db, access))
    if access.door:
        with _logging_a_block(access, attempt), access.installation.database.read() as db:
            AttemptLimits(access, claim, attempt.claimed_key).check(db)
    return attempt


def conclude(
    access: Access, attempt: Attempt, finding: Finding, retry: Retry | None = None
) -> Answer:
    """Take what the matcher found to an answer, in one transaction."""
    with _logging_a_block(access, attempt), access.installation.database.write(durable=False) as db:
        subject = subjects.hold(db, finding.subject_key) if finding.subject_key else None
        if retry and (first_answer := retry.reserve(db)):
            return first_answer
        at, subject_key = now(), subject.id if subject else None
        answer = _judge(db, access, attempt, finding, subject, at)
        if access.door:
            limits = AttemptLimits(access, attempt.claim, subject_key)
            answer = limits.count(db, answer, is_hand_refused=finding.refusal is not None)
        answer.live = finding.liveness is Liveness.PASSED
        if access.installation.settings.log_decisions:
            kind, facts = EventType(f"decision.{answer.decision}"), _facts(finding, answer)
            answer.event_id = _log(db, access, attempt, kind, at, subject_key=subject_key, **facts)
        if subject and answer.decision is Decision.MATCH:
            _note_acceptance(db, access, finding, subject, at)
            _fill_in_match(answer, access, attempt, finding, subject, at)
        elif access.door and answer.decision is Decision.NO_MATCH:
            # Anything more would tell a door which ids exist, or that a guess was close.
            answer.reason = Refusal.REPLAY if answer.reason == Refusal.REPLAY else None
            answer.live = False
        if finding.failure and answer.decision is Decision.NO_MATCH:  # known hand or not
            answer.advice = liveness.FOLLOW_THE_PROMPTS
        if access.caller.role is Role.ADMIN:
            evidence.add_scores(db, answer, finding, subject)
        if retry:
            retry.keep(db, answer, subject_key)
    return answer


def _judge(
    db: Connection,
    access: Access,
    attempt: Attempt,
    finding: Finding,
    subject: SubjectRow | None,
    at: datetime,
) -> Answer:
    if finding.liveness is Liveness.STILL and liveness.refuses_stills(access):
        return liveness.answer_to_a_still(access)
    if finding.retake:
        return Answer(decision=Decision.RETAKE, reason=finding.retake, advice=finding.retake.advice)
    if _is_replay(db, access, finding):
        return Answer(decision=Decision.NO_MATCH, reason=Refusal.REPLAY)
    refusal = (attempt.claim.refusal(subject) if attempt.claim else None) or finding.refusal
    if refusal or subject is None:
        return Answer(decision=Decision.NO_MATCH, reason=refusal or Refusal.UNKNOWN_SUBJECT)
    if not liveness.suffices(finding.liveness, subject, attempt.claim):
        return Answer(decision=Decision.NO_MATCH, reason=Refusal.NOT_LIVE)
    if refusal := door_rules.refusal(access.gallery, access.door, subject, at):
        return Answer(decision=Decision.NO_MATCH, reason=refusal)
    return Answer(decision=Decision.MATCH)


def _is_replay(db: Connection, access: Access, finding: Finding) -> bool:
    """Whether a door has sent a known image. The subject's lock lets only one copy pass."""
    if access.door is None or finding.liveness.was_challenged:  # which is the better test
        return False
    return any(replays.is_known(db, image_digest(access, picture)) for picture in finding.pictures)


def _note_acceptance(
    db: Connection, access: Access, finding: Finding, subject: SubjectRow, at: datetime
) -> None:
    for picture in finding.pictures:
        replays.remember(db, image_digest(access, picture), subject.id)
    if at - subject.last_active_at > _ACTIVITY_PRECISION:
        subjects.update(db, subject, last_active_at=at)


def _fill_in_match(
    answer: Answer,
    access: Access,
    attempt: Attempt,
    finding: Finding,
    subject: SubjectRow,
    at: datetime,
) -> None:
    answer.subject_id = subject.external_id
    if access.door is None or access.door.tell_name_and_card:
        answer.name, answer.card = subject.name, next(iter(subject.cards), None)
        if attempt.claim and attempt.claim.is_card:
            answer.card = cards.as_held(subject, attempt.claim.text)
    facts = Match(
        event_id=answer.event_id,
        at=at,
        expires_at=audit.match_expiry(access.installation, at),
        gallery=access.gallery.name,
        subject_id=subject.external_id,
        operation=attempt.operation,
        key_id=access.caller.id,
        key_name=access.caller.name,
        key_role=access.caller.role,
        live=answer.live,
        exempt=finding.liveness is Liveness.EXEMPT,
        card=answer.card,
    )
    answer.token = access.installation.signer.sign(facts)


def _facts(finding: Finding, answer: Answer) -> dict[str, object]:
    """What a decision's event holds, beside who asked and who it was."""
    check = Liveness.EXEMPT if finding.liveness is Liveness.EXEMPT else finding.failure
    return {
        "model_id": finding.model_id,
        "reason": answer.reason,
        "score": finding.score,
        "live": answer.live,
        "detail": {"liveness": check} if check else None,
    }


@contextmanager
def _logging_a_block(access: Access, attempt: Attempt) -> Iterator[None]:
    """Log an attempt that a limit stops, once its own transaction has been rolled back."""
    try:
        yield
    except TooManyAttemptsError as error:
        if access.installation.settings.log_decisions:
            with suppress(TooManyAttemptsError):
                _log_block(access, attempt, error.reason)
        raise


def _log_block(access: Access, attempt: Attempt, reason: str | None) -> None:
    allowance = Allowance(access, "logged blocks", _LOGGED_BLOCKS_PER_MINUTE)
    with access.installation.database.read() as db:
        allowance.check(db)  # so that a flood does not take the writers' turn either
    with access.installation.database.write(durable=False) as db:
        subject = subjects.hold(db, attempt.claimed_key) if attempt.claimed_key else None
        allowance.spend(db, allowance.hold(db))
        key = subject.id if subject else None
        _log(db, access, attempt, EventType.BLOCKED, now(), subject_key=key, reason=reason)


def _log(
    db: Connection, access: Access, attempt: Attempt, kind: EventType, at: datetime, **facts: object
) -> int:
    facts |= {"key_id": access.key_id, "operation": attempt.operation}
    return audit.record(db, access.installation, kind, access.gallery_id, at, **facts)
