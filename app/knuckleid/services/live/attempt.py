"""Identify or verify by a live presentation."""

from dataclasses import replace

from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.presentation import Ending, Guidance, Presentation, Terms
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.schemas import Answer, Decision, Refusal
from knuckleid.schemas.live import LiveReply
from knuckleid.services.access import Access
from knuckleid.services.decisions import liveness, matching
from knuckleid.services.decisions.attempt_limits import FailureLimit
from knuckleid.services.decisions.claims import Claim
from knuckleid.services.decisions.conclusion import begin, conclude
from knuckleid.services.decisions.liveness import Liveness
from knuckleid.services.live.session import Session
from knuckleid.services.models.indexes import Indexes
from knuckleid.storage import subjects


class AttemptSession(Session):
    """A presentation that ends in at most one event, one count against the limits and one token."""

    def __init__(
        self, access: Access, digest: bytes, indexes: Indexes, claim: Claim | None
    ) -> None:
        super().__init__(access, digest, indexes)
        self._attempt = begin(access, claim)
        rate, claimed = matching.question(access, self._attempt)
        self._presentation = Presentation(self._matcher, rate, claimed, self._terms_for)
        self._model_id: int | None = None
        self._is_exempt = self._is_concluded = False

    def abandon(self) -> LiveReply | None:
        """A challenge that has begun counts. Else hanging up would be a free retry."""
        ending = None if self._is_concluded else self._presentation.abandon()
        return self._conclude(ending) if ending else None

    def note_reply(self, frame_at: float, at: float) -> None:
        self._presentation.note_reply(frame_at, at)

    def _step(self, frame: bytes, at: float) -> Guidance | LiveReply:
        found = self._presentation.feed(frame, at)
        return self._conclude(found) if isinstance(found, Ending) else found

    def _run_out(self, fault: Retake) -> LiveReply:
        nobody = Answer(decision=Decision.RETAKE, reason=fault, advice=fault.advice)
        return self.abandon() or LiveReply(advice=fault.advice, reason=fault, answer=nobody)

    def _matcher(self) -> Matcher:
        index = self.indexes.for_deciding(self.access.gallery)
        self._model_id = index.model_id
        return index.search

    def _terms_for(self, subject_key: int | None) -> Terms:
        claim = self._attempt.claim
        if (whose := subject_key or claim) is None:
            return Terms()
        with self.access.installation.database.read() as db:
            failures = FailureLimit(self.access, whose).state(db).failures
            subject = subjects.by_key(db, subject_key) if subject_key else None
        self._is_exempt = liveness.is_exempt(subject, claim)
        return Terms(failures, self._is_exempt)

    def _conclude(self, ending: Ending) -> LiveReply:
        self._is_concluded = True
        finding = matching.finding_of(self._model_id, self._attempt, ending.recognition)
        if ending.failure and not (finding.retake or finding.refusal):
            finding = replace(finding, refusal=Refusal.NOT_LIVE)
        if self._is_exempt:
            finding = replace(finding, liveness=Liveness.EXEMPT)
        else:  # only a hand that is recognised can be shown to be the one that moved
            outcome = Liveness.FAILED if finding.retake or finding.refusal else Liveness.PASSED
            finding = replace(finding, liveness=outcome, failure=ending.failure)
        answer = conclude(self.check_key(), self._attempt, finding)
        return LiveReply(advice=answer.advice, progress=1, answer=answer)
