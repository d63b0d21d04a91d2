"""The parent of the server processes, which all accept from its socket.

Threads of one process take turns at the GIL, so only processes use more cores. uvicorn's own
supervisor would leave them running when it is killed, and could not give them shared memory.
"""

import resource
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from knuckleid.api.resources.peers import Peers
from knuckleid.errors import SetupError
from knuckleid.services import children
from knuckleid.services.loops import repeating
from knuckleid.settings import Settings

_DESCRIPTORS = 4096  # twice the connections that a process takes
_RESTART_SECONDS = 0.5


@dataclass
class Supervisor:
    settings: Settings
    listener: socket.socket
    peers: Peers
    stop: threading.Event
    has_lost_one: bool = False

    def run_process(self, position: int) -> None:
        shared = self.listener.fileno(), self.peers.descriptor
        with children.spawn(
            "api.server.process", self.settings, *shared, position, inherited=shared
        ) as child:
            children.watch(child, "A server process", self.stop)
        slot = self.peers.slots[position]
        slot.models, slot.under_way, self.has_lost_one = 0, 0, True

    def wait_until_ready(self) -> tuple[str, int]:
        """The host and the port. Until a process is ready, that refuses connections."""
        while not all(slot.models for slot in self.peers.slots) or not self._is_listening():
            if self.has_lost_one:
                raise SetupError("The service did not start. Its log says why.")
            time.sleep(0.01)
        host, port = self.listener.getsockname()[:2]
        return host, port

    def _is_listening(self) -> bool:
        return bool(self.listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN))


@contextmanager
def server_processes(settings: Settings, host: str, port: int, count: int) -> Iterator[Supervisor]:
    """At the end, new connections are refused while the processes finish their requests."""
    _allow_descriptors()
    stop = threading.Event()
    with _bound(host, port) as listener, closing(Peers.create(count)) as peers:
        supervisor = Supervisor(settings, listener, peers, stop)
        steps = [partial(supervisor.run_process, position) for position in range(count)]
        with repeating(stop, dict.fromkeys(steps, _RESTART_SECONDS)), closing(listener):
            yield supervisor


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            listener.bind((host, port))
        except OSError as error:
            raise SetupError(f"Cannot listen on port {port} of {host}: {error.strerror}.") from None
        yield listener


def _allow_descriptors() -> None:
    """Raise the usual limit of 1,024, at which connections could keep the database from opening."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))
