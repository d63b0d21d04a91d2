"""A server process, which gets its connections from the parent in `dispatch`."""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import uvicorn

from knuckleid.api.server.connections import Connection
from knuckleid.api.server.roster import CLOSED, READY, Roster
from knuckleid.api.server.serving import configure
from knuckleid.services import children


class _HandedConnection(Connection):
    when_lost: Callable[[], None]

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.when_lost()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, channel: socket.socket) -> None:
        super().__init__(config)
        self._channel = channel
        self._adopting: set[asyncio.Task[object]] = set()
        self._open_for_parent = 0  # handed over, and not yet reported as closed

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._channel.setblocking(False)
        asyncio.get_running_loop().add_reader(self._channel, self._take)
        with suppress(OSError):  # the parent has gone
            self._channel.send(READY)

    async def on_tick(self, counter: int) -> bool:
        self._report_closed()
        return await super().on_tick(counter)

    def _take(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            message, descriptors, *_ = socket.recv_fds(self._channel, 1, 1)
        except ConnectionError:
            message, descriptors = b"", []
        if not message:
            loop.remove_reader(self._channel)
        self._open_for_parent += len(message)
        for accepted in (socket.socket(fileno=each) for each in descriptors):
            task = loop.create_task(loop.connect_accepted_socket(self._new_connection, accepted))
            self._adopting.add(task)
            task.add_done_callback(self._adopting.discard)

    def _new_connection(self) -> Connection:
        connection = _HandedConnection(self.config, self.server_state, self.lifespan.state)
        connection.when_lost = self._report_closed
        return connection

    def _report_closed(self) -> None:
        """By the difference, so that a report that does not get through is made up for."""
        closed = self._open_for_parent - len(self.server_state.connections) - len(self._adopting)
        if closed > 0:
            with suppress(OSError):
                self._open_for_parent -= self._channel.send(CLOSED * closed)


def main(descriptor: int, roster: Roster) -> None:
    orphaned = threading.Event()
    settings = children.attach(orphaned.set)
    server = _Server(configure(settings, roster), socket.socket(fileno=descriptor))

    def stop_with_parent() -> None:
        orphaned.wait()
        roster.remove()  # a parent that was killed could not
        server.should_exit = True
        if not server.started:  # it has nothing to finish, and may be compiling for a while yet
            os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run()


if __name__ == "__main__":
    descriptor, position, size, folder = sys.argv[1:]
    main(int(descriptor), Roster(Path(folder), int(position), int(size)))
