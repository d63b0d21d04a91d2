"""The one error handler: any failure becomes RFC 9457 problem details."""

import logging
from http import HTTPStatus
from types import MappingProxyType

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.status import WS_1000_NORMAL_CLOSURE

from knuckleid import errors
from knuckleid.api.calls import Call
from knuckleid.errors import KnuckleidError
from knuckleid.schemas import Problem
from knuckleid.schemas.faults import advice_by_field

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_OWN_CLOSE_CODES = 4000  # RFC 6455 leaves those from here on to applications
STATUS = MappingProxyType(
    {
        errors.UnauthenticatedError: 401,
        errors.ForbiddenError: 403,
        errors.NotFoundError: 404,
        errors.MethodNotAllowedError: 405,
        errors.RequestTooSlowError: 408,
        errors.ConflictError: 409,
        errors.DuplicateKnuckleError: 409,
        errors.DamagedDataError: 409,
        errors.StaleFormatError: 409,
        errors.ImageTooLargeError: 413,
        errors.RequestTooLargeError: 413,
        errors.UnsupportedMediaError: 415,
        errors.InvalidRequestError: 422,
        errors.UnreadableImageError: 422,
        errors.UnusableImageError: 422,
        errors.ConsentRequiredError: 422,
        errors.IdempotencyKeyReusedError: 422,
        errors.TargetNotAllowedError: 422,
        errors.TooManyAttemptsError: 429,
        errors.UnavailableError: 503,
    }
)
_FRAMEWORK_ERRORS = MappingProxyType(
    {
        404: errors.NotFoundError,
        405: errors.MethodNotAllowedError,
        408: errors.RequestTooSlowError,
        413: errors.RequestTooLargeError,
        503: errors.UnavailableError,
    }
)


async def handle(request: Request, raised: Exception) -> Response:
    error = await _key_error(request, raised) or translate(raised)
    problem = describe(error)
    headers = dict(raised.headers or {}) if isinstance(raised, HTTPException) else {}
    if error.retry_after:
        headers["Retry-After"] = str(error.retry_after)
    if problem.status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(problem.model_dump_json(exclude_none=True), problem.status, headers, MEDIA_TYPE)


def describe(error: KnuckleidError) -> Problem:
    """The error as a caller is told it. The cause of an outage goes to the log instead."""
    if isinstance(error, errors.UnavailableError) and error.__cause__:
        logger.warning("The database failed: %s", str(error.__cause__).splitlines()[0])
    status = STATUS.get(type(error), 500)
    return Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=error.code,
        detail=str(error),
        image=error.image,
        reason=error.reason,
        subject_id=error.subject_id,
        fields=advice_by_field(error.faults) or None,
    )


def close_code(problem: Problem | None) -> int:
    """What a WebSocket is closed with."""
    return _OWN_CLOSE_CODES + problem.status if problem else WS_1000_NORMAL_CLOSURE


def status_of_close(code: int) -> int:
    return code - _OWN_CLOSE_CODES if code > _OWN_CLOSE_CODES else HTTPStatus.OK


async def _key_error(request: Request, raised: Exception) -> KnuckleidError | None:
    """Under /v1, a key that is not valid comes before whatever else is wrong."""
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    if not f"{path}/".startswith("/v1/") or isinstance(raised, errors.UnavailableError):
        return None
    try:
        await Call(request).caller()
    except KnuckleidError as error:
        return error
    return None


def translate(raised: Exception) -> KnuckleidError:
    match raised:
        case KnuckleidError():
            return raised
        case RequestValidationError():
            return errors.InvalidRequestError.listing(raised.errors())
        case HTTPException():
            kind = _FRAMEWORK_ERRORS.get(raised.status_code, errors.InvalidRequestError)
            return kind(f"{raised.detail}.")
    return KnuckleidError("The service failed. Its log says why.")
