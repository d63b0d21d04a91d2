"""Serving the application with uvicorn."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from knuckleid.api.app import create_app
from knuckleid.errors import SetupError
from knuckleid.settings import Settings


class Server(uvicorn.Server):
    def __init__(
        self, settings: Settings, host: str, port: int, when_ready: Callable[[str], object]
    ) -> None:
        """`when_ready` gets the address that is served."""
        config = uvicorn.Config(
            create_app(settings),
            host,
            port,
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,  # paths hold subjects' ids, which erasure could not take back
            server_header=False,
            proxy_headers=False,  # nothing depends on the client's address
            timeout_keep_alive=75,  # longer than proxies keep an idle connection
            timeout_graceful_shutdown=20,
        )
        super().__init__(config)
        self._when_ready = when_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            host, port = self.servers[0].sockets[0].getsockname()[:2]
            self._when_ready(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")


@contextmanager
def serving_on_loopback(settings: Settings) -> Iterator[str]:
    """Serve from a thread, on a free port, and yield the address."""
    addresses: list[str] = []
    server = Server(settings, "127.0.0.1", 0, addresses.append)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while thread.is_alive() and not addresses:
            thread.join(0.01)
        if not addresses:
            raise SetupError("The service did not start. Its log says why.")
        yield addresses[0]
    finally:
        server.should_exit = True
        thread.join()
