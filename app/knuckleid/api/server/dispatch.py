"""The parent of the server processes. It accepts connections and hands each to one of them.

Threads of one process take turns at the GIL, so only processes use more cores. Left to accept
from one socket, one process often takes both of two lasting connections. Here the one with the
fewest gets the next.
"""

import logging
import resource
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from knuckleid.api.server.roster import CLOSED, READY, Roster, new_rosters
from knuckleid.errors import SetupError, UnavailableError
from knuckleid.schemas import Problem
from knuckleid.services import children
from knuckleid.services.loops import repeating
from knuckleid.settings import Settings

logger = logging.getLogger(__name__)

MAX_CONNECTIONS = 2048  # of one process
_DESCRIPTORS = 2 * MAX_CONNECTIONS
_POLL_SECONDS = 0.1
_RESTART_SECONDS = 0.5


class _Seat:
    """Keeps one server process running, and knows how many connections it has."""

    def __init__(self, settings: Settings, roster: Roster, stop: threading.Event) -> None:
        self._settings, self._roster, self._stop = settings, roster, stop
        self.channel: socket.socket | None = None  # while the process is ready
        self.has_ended = False
        self._given = self._closed = 0  # each is written by one thread only
        self.last_given = 0.0

    @property
    def connections(self) -> int:
        return self._given - self._closed

    def give(self, connection: socket.socket) -> bool:
        if (channel := self.channel) and self.connections < MAX_CONNECTIONS:
            with suppress(OSError):  # it has died, or is too busy to take any
                socket.send_fds(channel, [b"."], [connection.fileno()])
                self._given += 1
                self.last_given = time.monotonic()
                return True
        return False

    def run_one(self) -> None:
        ours, theirs = socket.socketpair()
        roster = self._roster
        with ours, theirs:
            arguments = theirs.fileno(), roster.position, roster.size, roster.folder
            with children.spawn(
                "api.server.process",
                self._settings,
                *arguments,
                shared=theirs,
                variables=roster.variables,
            ) as child:
                theirs.close()
                self._follow(ours)
                self.channel, self.has_ended, self._closed = None, True, self._given
                roster.withdraw(child.pid)
        if not self._stop.is_set():
            logger.warning("A server process ended with %d.", child.returncode)

    def _follow(self, channel: socket.socket) -> None:
        channel.settimeout(_POLL_SECONDS)
        while not self._stop.is_set():
            try:
                news = channel.recv(4096)
            except TimeoutError:
                continue
            except ConnectionError:
                return
            if not news:
                return
            self._closed += news.count(CLOSED)
            if READY in news:
                self.channel = channel


class Dispatcher:
    def __init__(self, listener: socket.socket, seats: list[_Seat]) -> None:
        self._listener, self._seats = listener, seats

    def open(self) -> tuple[str, int]:
        """Listen once all are ready. Until then a proxy is refused, and tries another replica."""
        while not all(seat.channel for seat in self._seats):
            if any(seat.has_ended for seat in self._seats):
                raise SetupError("The service did not start. Its log says why.")
            time.sleep(0.01)
        host, port = self._listener.getsockname()[:2]
        with _explaining_failure(host, port):  # another may have taken the port meanwhile
            self._listener.listen(MAX_CONNECTIONS)
        return host, port

    def run(self) -> None:
        """Until a signal's handler raises."""
        self._listener.settimeout(_POLL_SECONDS)  # a signal may reach another thread
        while True:
            with suppress(TimeoutError, ConnectionError), self._listener.accept()[0] as connection:
                seats = sorted(self._seats, key=lambda seat: (seat.connections, seat.last_given))
                if not any(seat.give(connection) for seat in seats):
                    _turn_away(connection)


@contextmanager
def dispatching(settings: Settings, host: str, port: int, processes: int) -> Iterator[Dispatcher]:
    """At the end, new connections are refused while the processes finish their requests."""
    _allow_descriptors()
    stop = threading.Event()
    with _bound(host, port) as listener, new_rosters(processes) as rosters:
        seats = [_Seat(settings, roster, stop) for roster in rosters]
        with repeating(stop, {seat.run_one: _RESTART_SECONDS for seat in seats}), closing(listener):
            yield Dispatcher(listener, seats)


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with _explaining_failure(host, port):
            listener.bind((host, port))
        yield listener


@contextmanager
def _explaining_failure(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot listen on port {port} of {host}: {error.strerror}.") from None


def _allow_descriptors() -> None:
    """The usual limit of 1,024 would let a crowd of connections keep the database from opening."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))


def _turn_away(connection: socket.socket) -> None:
    error = UnavailableError("No server process can take the connection. Try again.")
    problem = Problem(title="Service Unavailable", status=503, code=error.code, detail=str(error))
    body = problem.model_dump_json(exclude_none=True)
    head = (
        f"HTTP/1.1 503 {problem.title}\r\nRetry-After: {error.retry_after}\r\nConnection: close\r\n"
        f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection.sendall((head + body).encode())
