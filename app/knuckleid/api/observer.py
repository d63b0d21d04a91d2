"""Gives each request an id, and counts and logs it once it is answered."""

import logging
import re
import secrets
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from knuckleid.api.problems import status_of_close
from knuckleid.api.resources.runtime import Runtime
from knuckleid.logs import REQUEST_ID

logger = logging.getLogger("knuckleid.requests")

_HEADER = b"x-request-id"
_PLAIN_ID = re.compile(rb"[\w.:=-]{1,128}")
_POLLED = ("check_health", "check_readiness", "read_metrics")  # logged only when they fail


async def observe(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    runtime: Runtime = scope["state"]["runtime"]
    started, status, request_id = time.perf_counter(), 500, _request_id(scope)
    REQUEST_ID.set(request_id.decode())

    async def sending(message: Message) -> None:
        nonlocal status
        if message["type"] == "http.response.start":
            status = message["status"]
            message["headers"] = [*message.get("headers", ()), (_HEADER, request_id)]
        elif message["type"] == "websocket.accept":
            status = 101  # which stands if the client hangs up
        elif message["type"] == "websocket.close":
            status = status_of_close(message["code"])
        await send(message)

    runtime.peers.own.under_way += 1
    try:
        await app(scope, receive, sending)
    finally:
        runtime.peers.own.under_way -= 1
        _report(runtime, scope, status, time.perf_counter() - started)


def _request_id(scope: Scope) -> bytes:
    """The id that a proxy or the caller gave, if it is safe to log. Else a new one."""
    given: bytes = dict(scope["headers"]).get(_HEADER, b"")
    return given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8).encode()


def _report(runtime: Runtime, scope: Scope, status: int, seconds: float) -> None:
    # The operation and not the path, which may hold a subject's id.
    operation = getattr(scope.get("route"), "name", None) or "other"
    runtime.metrics.count_request(operation, status, seconds)
    if outcome := scope["state"].get("outcome"):
        runtime.metrics.count_decision(operation, *outcome)
    if runtime.installation.settings.log_requests and (status != 200 or operation not in _POLLED):
        facts = {"operation": operation, "status": status, "ms": round(1000 * seconds, 2)}
        logger.info("%s %d", operation, status, extra={"facts": facts})
