"""A server process: uvicorn, on the socket that it inherits from the supervisor."""

import os
import socket
import sys
import threading

import uvicorn

from knuckleid.api.resources.peers import Peers
from knuckleid.api.server.serving import configure
from knuckleid.services import children


def main(listener: socket.socket, peers: Peers) -> None:
    orphaned = threading.Event()
    server = uvicorn.Server(configure(children.attach(orphaned.set), peers))

    def stop_with_parent() -> None:
        orphaned.wait()
        server.should_exit = True
        if not server.started:  # it has nothing to finish, and may be compiling for a while yet
            os._exit(0)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    listener, shared_memory, position = map(int, sys.argv[1:])
    main(socket.socket(fileno=listener), Peers(shared_memory, position))
