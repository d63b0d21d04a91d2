import hmac
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from knuckleid import errors
from knuckleid.api.calls import Call
from knuckleid.api.guard import document_errors, function_name
from knuckleid.api.resources.runtime import Runtime
from knuckleid.schemas import Role
from knuckleid.services import monitoring
from knuckleid.services.access import key_digest, require_all_galleries

router = APIRouter(tags=["service"], generate_unique_id_function=function_name)

_ERRORS = errors.UnauthenticatedError, errors.ForbiddenError, errors.UnavailableError
_TEXT = {"content": {"text/plain": {"schema": {"type": "string"}}}}


@router.get(
    "/metrics",
    summary="Metrics for Prometheus",
    response_class=Response,
    responses={200: _TEXT, **document_errors(*_ERRORS)},
    openapi_extra={"x-roles": [Role.ADMIN], "security": [{"key": []}]},
)
async def read_metrics(request: Request) -> Response:
    """Takes KNUCKLEID_METRICS_TOKEN in place of a key, so that a scraper needs no admin's."""
    call = Call(request)
    token = call.runtime.installation.settings.metrics_token
    if not (token and hmac.compare_digest(call.digest, key_digest(token))):
        caller = await call.caller()
        if caller.role is not Role.ADMIN:
            raise errors.ForbiddenError("This needs a key of role admin, or the metrics token.")
        require_all_galleries(caller)
    text = await call.runtime.pool_for_monitoring.run(lambda: _render(call.runtime))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _render(runtime: Runtime) -> bytes:
    with suppress(errors.UnavailableError):
        return runtime.metrics.render(monitoring.read_statistics(runtime.installation))
    return runtime.metrics.render(None)
