"""A live presentation, which the caller drives frame by frame."""

import json
import logging
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from pydantic import ValidationError
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from knuckleid import errors
from knuckleid.client.arguments import Image, frame_content
from knuckleid.client.decisions import BooleanReply
from knuckleid.client.requests import Requester, error_of

# The library's debug lines would quote the first message, which holds the key.
_LOGGER = logging.getLogger(__name__)
_LOGGER.setLevel(logging.INFO)
_CLOSE_SECONDS = 1


class Live:
    """An open presentation, for one thread."""

    def __init__(self, connection: ClientConnection, api: Requester) -> None:
        self._connection, self._api = connection, api
        self._is_over = False

    def send(self, frame: Image) -> BooleanReply:
        """Send a JPEG, and wait for the reply. Stop at the one that `is_last`."""
        if self._is_over:
            raise errors.InvalidRequestError("This presentation is over. Open another.")
        content = frame_content(frame)
        self._is_over = True  # unless a reply comes: a late one would be taken for the next frame's
        with _reaching(self._api):
            with suppress(ConnectionClosed):  # the service's reason is waiting to be read
                self._connection.send(content)
            reply = BooleanReply.model_validate_json(self._connection.recv(self._api.timeout))
        if reply.error:
            raise error_of(reply.error)
        self._is_over = reply.is_last
        return reply


@contextmanager
def open_live(api: Requester, path: str, opening: Mapping[str, object]) -> Iterator[Live]:
    with ExitStack() as stack:
        with _reaching(api):
            connection = stack.enter_context(
                connect(
                    **api.socket_options(path),
                    compression=None,
                    ping_interval=None,  # each frame has a reply, and a timeout
                    close_timeout=_CLOSE_SECONDS,
                    logger=_LOGGER,
                )
            )
            if hasattr(socket, "TCP_USER_TIMEOUT"):  # the library's `send` has no timeout
                milliseconds = round(1000 * api.timeout)
                connection.socket.setsockopt(socket.SOL_TCP, socket.TCP_USER_TIMEOUT, milliseconds)
            connection.send(json.dumps(opening))
        yield Live(connection, api)


@contextmanager
def _reaching(api: Requester) -> Iterator[None]:
    try:
        yield
    except InvalidStatus as refused:
        raise errors.UnexpectedAnswerError(
            f"{api.origin} answered {refused.response.status_code} and opened no WebSocket. "
            "The service may be down or older, or a proxy may not pass WebSockets on."
        ) from None
    except ValidationError as error:
        message = f"The reply from {api.origin} is not one of knuckleid's."
        raise errors.UnexpectedAnswerError(message) from error
    except (OSError, WebSocketException) as cause:
        raise errors.UnreachableError(f"No answer from {api.origin}: {cause}") from cause
