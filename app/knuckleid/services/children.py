"""Child processes that cannot outlive their parent, even if it is killed.

The parent writes the settings to the child's standard input and then keeps that pipe open. The
kernel closes it when the parent dies, and the child takes that as its signal to stop.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from knuckleid.logs import configure_logging
from knuckleid.services.loops import repeating
from knuckleid.settings import Settings

logger = logging.getLogger(__name__)

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ONE_HEAP = {
    # With glibc's heap for each thread, what one thread has freed is of no use to the others.
    "MALLOC_ARENA_MAX": "1",
    # It keeps room for a frame. Getting that from the kernel anew takes as long as the decoding.
    "MALLOC_MMAP_THRESHOLD_": str(9 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
}
_PATIENCE_SECONDS = 25  # longer than a server waits for its last requests


@contextmanager
def spawn(
    module: str, settings: Settings, *arguments: object, inherited: Sequence[int] = ()
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a module of knuckleid until the block ends. `inherited` are file descriptors."""
    words = [sys.executable, "-P", "-m", f"knuckleid.{module}", *map(str, arguments)]
    environment = {**_ONE_HEAP, **os.environ, **_ONE_THREAD}
    reader, writer = os.pipe()
    child = subprocess.Popen(words, stdin=reader, env=environment, pass_fds=inherited)
    os.close(reader)
    try:
        os.write(writer, settings.model_dump_json().encode() + b"\n")
        yield child
    finally:
        os.close(writer)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_PATIENCE_SECONDS)
        child.kill()
        child.wait()


@contextmanager
def worker_process(settings: Settings) -> Iterator[None]:
    """Keep a worker running as a child of this process."""
    stop = threading.Event()

    def run_one() -> None:
        with spawn("services.background.worker", settings) as child:
            watch(child, "The worker", stop)

    with repeating(stop, {run_one: 1}):
        yield


def watch(child: subprocess.Popen[bytes], name: str, stop: threading.Event) -> None:
    """Wait until the child has ended or `stop` is set."""
    while not stop.wait(0.1):
        if child.poll() is not None:
            logger.warning("%s ended with %d. Starting another.", name, child.returncode)
            return


def attach(when_orphaned: Callable[[], object]) -> Settings:
    """The child's side of `spawn`."""
    # Ctrl-C reaches the whole process group, but it is for the parent to stop things in order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    settings = Settings.model_validate_json(sys.stdin.readline())

    def wait_for_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        when_orphaned()

    threading.Thread(target=wait_for_parent, daemon=True).start()
    return settings
