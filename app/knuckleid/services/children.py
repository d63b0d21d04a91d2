"""Child processes that cannot outlive their parent, even if it is killed.

The parent writes the settings to the child's standard input and then keeps that pipe open. The
kernel closes it when the parent dies, and the child takes that as its signal to stop.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from knuckleid.logs import configure_logging
from knuckleid.settings import Settings

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
PATIENCE_SECONDS = 25  # longer than a server waits for its last requests


@contextmanager
def spawn(module: str, settings: Settings, *arguments: object) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module of knuckleid until the block ends."""
    words = [sys.executable, "-P", "-m", f"knuckleid.{module}", *map(str, arguments)]
    reader, writer = os.pipe()
    child = subprocess.Popen(words, stdin=reader, env=os.environ | ONE_THREAD)
    os.close(reader)
    try:
        os.write(writer, settings.model_dump_json().encode() + b"\n")
        yield child
    finally:
        os.close(writer)
        with suppress(subprocess.TimeoutExpired):
            child.wait(PATIENCE_SECONDS)
        child.kill()
        child.wait()


def attach(when_orphaned: Callable[[], object]) -> Settings:
    """The child's side of `spawn`."""
    # Ctrl-C reaches the whole process group, but it is for the parent to stop things in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    settings = Settings.model_validate_json(sys.stdin.readline())
    when_closed(sys.stdin.fileno(), when_orphaned)
    return settings


def when_closed(pipe: int, then: Callable[[], object]) -> None:
    def wait() -> None:
        os.read(pipe, 1)
        then()

    threading.Thread(target=wait, daemon=True).start()
