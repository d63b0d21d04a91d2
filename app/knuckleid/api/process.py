"""A server process, which gets its connections from the parent in `dispatch`."""

import asyncio
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import uvicorn

from knuckleid.api.connections import Connection
from knuckleid.api.roster import CLOSED, READY, Roster
from knuckleid.api.server import configure
from knuckleid.services.background import children


class _HandedConnection(Connection):
    channel: socket.socket

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        with suppress(OSError):  # the parent has gone
            self.channel.send(CLOSED)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, channel: socket.socket, stop: threading.Event):
        super().__init__(config)
        self._channel, self._stop = channel, stop

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        asyncio.get_running_loop().add_reader(self._channel, self._take)
        with suppress(OSError):
            self._channel.send(READY)

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    def _take(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            message, descriptors, *_ = socket.recv_fds(self._channel, 1, 1)
        except ConnectionError:
            message, descriptors = b"", []
        if not message:
            loop.remove_reader(self._channel)
        for accepted in (socket.socket(fileno=each) for each in descriptors):
            task = loop.create_task(self._adopt(accepted))
            self.server_state.tasks.add(task)
            task.add_done_callback(self.server_state.tasks.discard)

    async def _adopt(self, accepted: socket.socket) -> None:
        connection = _HandedConnection(self.config, self.server_state, self.lifespan.state)
        connection.channel = self._channel
        await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, accepted)


def main(descriptor: int, roster: Roster) -> None:
    orphaned = threading.Event()
    settings = children.attach(orphaned.set)
    try:
        if not orphaned.is_set():
            _Server(configure(settings, roster), socket.socket(fileno=descriptor), orphaned).run()
    finally:
        if orphaned.is_set():
            roster.remove()  # a parent that was killed could not


if __name__ == "__main__":
    descriptor, position, size, folder = sys.argv[1:]
    main(int(descriptor), Roster(Path(folder), int(position), int(size)))
