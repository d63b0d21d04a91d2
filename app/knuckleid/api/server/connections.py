"""Limits on a connection while no request is being handled, where uvicorn has none."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEAD_BYTES = 64 * 1024


class Connection(HttpToolsProtocol):
    """Cuts off a head that is slow or endless, and the endless rest of a refused body."""

    _cut_off: asyncio.TimerHandle | None = None
    _head_bytes: int | None = None  # None outside a head

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_clock(self.timeout_keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_clock()

    def data_received(self, data: bytes) -> None:
        if self._head_bytes is not None:
            self._head_bytes += len(data)
        super().data_received(data)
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
