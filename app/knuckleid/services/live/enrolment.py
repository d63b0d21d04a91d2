"""Enrol by a live presentation."""

from knuckleid.errors import UnusableImageError
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.presentation import Guidance, LiveEnrolment
from knuckleid.schemas import EnrolmentDetails
from knuckleid.schemas.live import LiveEnrolling, LiveReply
from knuckleid.services.access import Access
from knuckleid.services.live.session import Session
from knuckleid.services.models.indexes import Indexes
from knuckleid.services.people.enrolment import Enrolling, enrol_shots


class EnrolmentSession(Session):
    """A presentation that stores the best crops of both poses at its end, and nothing before."""

    def __init__(
        self, access: Access, digest: bytes, indexes: Indexes, asked: LiveEnrolling
    ) -> None:
        super().__init__(access, digest, indexes)
        details = asked.model_dump(exclude_unset=True, include=set(EnrolmentDetails.model_fields))
        self._asked = Enrolling(
            asked.subject_id, EnrolmentDetails.model_validate(details), replace=asked.replace
        )
        self._presentation = LiveEnrolment()

    def abandon(self) -> None:
        pass

    def _step(self, frame: bytes, at: float) -> Guidance | LiveReply:
        found = self._presentation.feed(frame, at)
        if isinstance(found, Guidance):
            return found
        enrolment = enrol_shots(self.check_key(), self.indexes, self._asked, found)
        return LiveReply(progress=1, enrolment=enrolment)

    def _run_out(self, fault: Retake) -> LiveReply:
        if self._has_prompted:
            advice = "The hand was not seen sharply in both poses. Follow the prompts, and pause."
            raise UnusableImageError(advice)
        raise UnusableImageError(fault.advice, reason=fault)
