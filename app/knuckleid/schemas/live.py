"""The messages of a live presentation's WebSocket."""

from typing import Literal, Self

from pydantic import Field, model_validator

from knuckleid.schemas.base import Input, Output, Problem
from knuckleid.schemas.decisions import Answer
from knuckleid.schemas.fields import Card, Fraction, SubjectId
from knuckleid.schemas.subjects import Enrolment, EnrolmentDetails


class LiveEnrolling(EnrolmentDetails):
    subject_id: SubjectId
    replace: bool = False


class LiveOpening(Input):
    """The first message. With the key alone, it asks to identify."""

    key: str = Field(repr=False)
    subject_id: SubjectId | None = None
    card: Card | None = None
    enrol: LiveEnrolling | None = None

    @model_validator(mode="after")
    def _asks_for_one_thing(self) -> Self:
        if sum(it is not None for it in (self.subject_id, self.card, self.enrol)) > 1:
            raise ValueError("give at most one of subject_id, card and enrol")
        return self


class LiveProblem(Problem):
    """A problem with the seconds that HTTP would give in a Retry-After header."""

    retry_after: int | None = None


class LiveReply(Output):
    """The reply to a frame. The last one has an answer, an enrolment or an error."""

    prompt: Literal["show", "together", "spread"] = "show"
    advice: str | None = None
    reason: str | None = None  # why the frame is of no use
    progress: Fraction = 0
    answer: Answer | None = None
    enrolment: Enrolment | None = None
    error: LiveProblem | None = None

    @property
    def is_last(self) -> bool:
        return any(it is not None for it in (self.answer, self.enrolment, self.error))
