"""The one exception tree. Each error has a stable code; none knows an HTTP status."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

_MOST_FAULTS = 5


class KnuckleidError(Exception):
    code = "error"
    image: int | None = None  # the image of a request that is at fault, counted from 0
    reason: str | None = None
    subject_id: str | None = None
    retry_after: int | None = None  # seconds
    faults: Sequence[Mapping[str, Any]] = ()  # of a request's fields, as pydantic lists them

    def __init__(self, message: str = "", **facts: int | str) -> None:
        """`facts` set the attributes above."""
        super().__init__(message)
        vars(self).update(facts)


class UnreadableImageError(KnuckleidError):
    code = "unreadable_image"


class ImageTooLargeError(KnuckleidError):
    code = "image_too_large"


class TooFewSamplesError(KnuckleidError):
    code = "too_few_samples"


class StaleFormatError(KnuckleidError):
    """Stored data that another version of the pipeline made, and that has to be rebuilt."""

    code = "stale_format"


class DamagedDataError(KnuckleidError):
    """Stored data that does not decrypt: it was changed, or another key sealed it."""

    code = "damaged_data"


class SetupError(KnuckleidError):
    """Something that the operator has to put right before the service can start."""

    code = "setup"


class UnavailableError(KnuckleidError):
    code = "unavailable"
    retry_after = 1


class UnauthenticatedError(KnuckleidError):
    code = "unauthenticated"


class ForbiddenError(KnuckleidError):
    code = "forbidden"


class NotFoundError(KnuckleidError):
    code = "not_found"


class ConflictError(KnuckleidError):
    code = "conflict"


class InvalidRequestError(KnuckleidError):
    code = "invalid_request"

    @classmethod
    def listing(cls, faults: Sequence[Mapping[str, Any]]) -> Self:
        """From the `errors()` of pydantic, whose places may hold text that UTF-8 cannot."""
        named = (f"{'.'.join(map(str, it['loc']))}: {it['msg']}." for it in faults[:_MOST_FAULTS])
        error = cls(" ".join(named).encode(errors="replace").decode())
        error.faults = faults[:_MOST_FAULTS]
        return error


class RequestTooLargeError(KnuckleidError):
    code = "request_too_large"


class RequestTooSlowError(KnuckleidError):
    code = "request_too_slow"


class UnsupportedMediaError(KnuckleidError):
    code = "unsupported_media_type"


class ConsentRequiredError(KnuckleidError):
    code = "consent_required"


class IdempotencyKeyReusedError(KnuckleidError):
    code = "idempotency_key_reused"


class TargetNotAllowedError(KnuckleidError):
    code = "target_not_allowed"


class UnusableImageError(KnuckleidError):
    code = "unusable_image"


class DuplicateKnuckleError(KnuckleidError):
    code = "duplicate_knuckle"


class TooManyAttemptsError(KnuckleidError):
    code = "too_many_attempts"


class MethodNotAllowedError(KnuckleidError):
    code = "method_not_allowed"


class UnreachableError(KnuckleidError):
    """The client got no answer. The request may have been carried out all the same."""

    code = "unreachable"


class UnexpectedAnswerError(KnuckleidError):
    """The client got an answer that is not the service's: a proxy's, or another program's."""

    code = "unexpected_answer"


class InvalidTokenError(KnuckleidError):
    """The client's check of a token failed, so the door must stay shut."""

    code = "invalid_token"
