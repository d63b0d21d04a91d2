"""The parent of the server processes, which all accept from its socket.

Threads of one process take turns at the GIL, so only processes use more cores. uvicorn's own
supervisor would leave them running when it is killed, and each would load everything anew.
"""

import ctypes
import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

import uvicorn

from knuckleid.api.resources.peers import Peers
from knuckleid.api.resources.runtime import load_matcher
from knuckleid.api.server.forks import Forks, Job
from knuckleid.api.server.serving import configure
from knuckleid.errors import SetupError
from knuckleid.services.background.worker import work
from knuckleid.settings import Settings

_DESCRIPTORS = 4096  # twice the connections that a process takes
_RESTART_SECONDS = 0.5
# Options of glibc's mallopt, by their numbers.
_HEAP = {
    -8: 1,  # M_ARENA_MAX: with a heap for each thread, what one has freed is of no use to the rest
    # M_MMAP_THRESHOLD and M_TRIM_THRESHOLD keep room for a frame. Getting that from the kernel anew
    # takes as long as the decoding.
    -3: 9 << 20,
    -1: 16 << 20,
}


@dataclass(frozen=True)
class Supervisor:
    listener: socket.socket
    peers: Peers
    forks: Forks

    def wait_until_ready(self) -> tuple[str, int]:
        """The host and the port. Until a process is ready, that refuses connections."""
        while not all(slot.models for slot in self.peers.slots) or not self._is_listening():
            if self.forks.lost():
                raise SetupError("The service did not start. Its log says why.")
            time.sleep(0.01)
        host, port = self.listener.getsockname()[:2]
        return host, port

    def keep_running(self) -> None:
        """Until a signal's handler exits."""
        while True:
            lost = self.forks.lost()
            time.sleep(_RESTART_SECONDS)
            for job in lost:
                self.forks.start(job)

    def _is_listening(self) -> bool:
        return bool(self.listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN))


@contextmanager
def server_processes(
    settings: Settings, listener: socket.socket, count: int, *, with_worker: bool
) -> Iterator[Supervisor]:
    """At the end, new connections are refused while the processes finish their requests."""
    _allow_descriptors()
    with closing(Peers.create(count)) as peers:
        on_stop(os._exit)  # an exception could get lost in the compiler, and nothing is open
        _load_what_is_shared(settings)
        on_stop(sys.exit)
        with closing(Forks()) as forks, closing(listener):
            for own in (replace(peers, position=position) for position in range(count)):
                serve = partial(_serve, settings, listener, own)
                forks.start(Job("knuckleid-api", serve, own.own.vacate))
            if with_worker:
                forks.start(Job("knuckleid-work", partial(_work, settings, listener)))
            yield Supervisor(listener, peers, forks)


def on_stop(leave: Callable[[int], object]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: leave(0))


def _load_what_is_shared(settings: Settings) -> None:
    libc = ctypes.CDLL(None)
    for option, value in _HEAP.items():
        libc.mallopt(option, value)
    load_matcher(settings)
    gc.collect()
    libc.malloc_trim(0)
    gc.freeze()  # a collection writes to each object that it visits, and so copies its page


def _serve(
    settings: Settings, listener: socket.socket, peers: Peers, stop: threading.Event
) -> None:
    server = uvicorn.Server(configure(settings, peers))

    def stop_with_parent() -> None:
        stop.wait()
        server.should_exit = True
        if not server.started:  # it has nothing to finish, and may be loading for a while yet
            os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


def _work(settings: Settings, listener: socket.socket, stop: threading.Event) -> None:
    listener.close()  # or the port would take connections after the servers have stopped
    work(settings, stop)


@contextmanager
def bound(host: str, port: int) -> Iterator[socket.socket]:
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
