"""Serving the application with uvicorn."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from knuckleid.api.app import create_app
from knuckleid.api.resources.peers import Peers
from knuckleid.api.server.connections import BoundedHttpProtocol
from knuckleid.api.server.sockets import BoundedSocketProtocol
from knuckleid.errors import SetupError
from knuckleid.image_limits import MAX_FRAME_BYTES
from knuckleid.settings import Settings


def configure(settings: Settings, peers: Peers | None = None) -> uvicorn.Config:
    return uvicorn.Config(
        create_app(settings, peers),
        host="127.0.0.1",
        port=0,
        http=BoundedHttpProtocol,
        lifespan="on",
        ws=BoundedSocketProtocol,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # a JPEG does not shrink
        ws_ping_interval=None,  # the route ends a socket that falls silent
        log_config=None,
        access_log=False,  # paths hold subjects' ids, which erasure could not take back
        server_header=False,
        proxy_headers=False,  # nothing depends on the client's address
        timeout_keep_alive=75,  # longer than proxies keep an idle connection
        timeout_graceful_shutdown=20,
    )


@contextmanager
def serving_on_loopback(settings: Settings) -> Iterator[str]:
    """Serve from a thread, on a free port, and yield the address."""
    server = uvicorn.Server(configure(settings))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while thread.is_alive() and not server.started:
            thread.join(0.01)
        if not server.started:
            raise SetupError("The service did not start. Its log says why.")
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()
