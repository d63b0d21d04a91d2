"""Limits on a connection while no request is being handled, where uvicorn has none."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from knuckleid.errors import UnavailableError
from knuckleid.schemas import Problem

MAX_CONNECTIONS = 2048  # of one process
_MAX_HEAD_BYTES = 64 * 1024


class BoundedHttpProtocol(HttpToolsProtocol):
    """Cuts off a connection too many, a slow or endless head, and the rest of a refused body."""

    _cut_off: asyncio.TimerHandle | None = None
    _head_bytes: int | None = None  # None outside a head

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_clock(self.timeout_keep_alive)
        if len(self.connections) > MAX_CONNECTIONS:
            transport.write(_refusal())
            transport.close()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_clock()

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
        if self not in self.connections:  # it has become a WebSocket, whose route sets its limits
            return
        if (self._head_bytes or 0) > _MAX_HEAD_BYTES:
            self.send_400_response("The request's headers are too large.")
        elif self.cycle is None or self.cycle.response_complete:
            self._start_clock(self.app_state["runtime"].installation.settings.upload_seconds)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0
        self._stop_clock()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._stop_clock()
        super().on_headers_complete()

    def _start_clock(self, seconds: float) -> None:
        self._cut_off = self._cut_off or self.loop.call_later(seconds, self.transport.close)

    def _stop_clock(self) -> None:
        if self._cut_off:
            self._cut_off.cancel()
            self._cut_off = None


def _refusal() -> bytes:
    error = UnavailableError("The service has too many connections. Try again.")
    problem = Problem(title="Service Unavailable", status=503, code=error.code, detail=str(error))
    body = problem.model_dump_json(exclude_none=True)
    head = (
        f"HTTP/1.1 503 {problem.title}\r\nRetry-After: {error.retry_after}\r\nConnection: close\r\n"
        f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return (head + body).encode()
