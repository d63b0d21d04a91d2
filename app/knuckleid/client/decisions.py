"""Decisions as the client returns them."""

from knuckleid import schemas
from knuckleid.schemas.live import LiveReply


class BooleanVerdict(schemas.Verdict):
    """A verdict that can stand in an `if`."""

    def __bool__(self) -> bool:
        """Only a match is true. Else `if client.identify(image):` would open for anyone."""
        return self.decision is schemas.Decision.MATCH


class BooleanAnswer(BooleanVerdict, schemas.Answer):
    """An answer that can stand in an `if`."""


class BooleanReply(LiveReply):
    """The reply to a frame, which is true only if it holds a match or an enrolment."""

    answer: BooleanAnswer | None = None

    def __bool__(self) -> bool:
        return bool(self.answer or self.enrolment)


class BooleanAdmission(schemas.Admission):
    def __bool__(self) -> bool:
        return self.allowed
