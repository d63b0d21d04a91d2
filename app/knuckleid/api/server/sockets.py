"""Limits on what a WebSocket makes the process hold, where uvicorn has none."""

from uvicorn._types import ASGIReceiveEvent
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

_MAX_BYTES_WITHOUT_KEY = 128 * 1024  # the handshake and the first message
_QUIET_SECONDS = 0.3  # after which a refused client has sent its frame


class BoundedSocketProtocol(WebSocketsSansIOProtocol):
    """Reads no large message before the route has found the key valid."""

    _received = 0

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        is_over = self._received > _MAX_BYTES_WITHOUT_KEY and not self._has_key
        if is_over and self.close_sent:
            # Closing with a frame unread would reset the connection, and lose the refusal.
            self.loop.call_later(_QUIET_SECONDS, self._hang_up_if_quiet, self._received)
            return
        super().data_received(data)
        if is_over and not self.read_paused and not self.transport.is_closing():
            self.read_paused = True
            self.transport.pause_reading()

    async def receive(self) -> ASGIReceiveEvent:
        if self.read_paused and self.queue.empty() and self._has_key:
            self.read_paused = False
            self.transport.resume_reading()
        return await super().receive()

    def pause_writing(self) -> None:
        """Replies are small, so only a client that reads none of them fills the buffer."""
        self.transport.abort()

    def _hang_up_if_quiet(self, received: int) -> None:
        """No sooner, since a proxy answers our end by resetting a client that still sends."""
        if received == self._received and not self.transport.is_closing():
            self.transport.write_eof()

    @property
    def _has_key(self) -> bool:
        return hasattr(self, "scope") and "has_key" in self.scope["state"]
