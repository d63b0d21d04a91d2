"""The worker. Any number may run beside each other.

It is a process apart from the API, so that its Python never holds a door's request up.
"""

import asyncio
import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knuckleid.services import erasure
from knuckleid.services.background import children, housekeeping, mqtt, schedule, webhooks
from knuckleid.services.background.loops import repeating
from knuckleid.services.background.supervisor import run_next_training
from knuckleid.services.installation import Installation, open_installation
from knuckleid.settings import Settings

logger = logging.getLogger(__name__)


@contextmanager
def working(installation: Installation, stop: threading.Event) -> Iterator[None]:
    steps: dict[Callable[[], object], float] = {
        lambda: housekeeping.tidy(installation): 0.5,
        lambda: schedule.queue_due_trainings(installation): 0.5,
        lambda: run_next_training(installation, stop): 0.25,
        lambda: asyncio.run(webhooks.deliver(installation, stop)): 1,
    }
    if installation.settings.mqtt_url:
        steps[lambda: mqtt.publish(installation, stop)] = 1
    with repeating(stop, steps):
        yield
    erasure.advance_pending(installation)  # a stop must not leave someone's traces on disk


def work(settings: Settings, stop: threading.Event) -> None:
    """Work until `stop` is set, or the process is told to end."""
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    with open_installation(settings) as installation, working(installation, stop):
        stop.wait()


@contextmanager
def worker_process(settings: Settings) -> Iterator[None]:
    """Keep a worker running as a child of this process."""
    stop = threading.Event()

    def run_one() -> None:
        with children.spawn("worker", settings) as child:
            while not stop.wait(0.5):
                if child.poll() is not None:
                    logger.warning("The worker ended with %d. Starting another.", child.returncode)
                    return

    with repeating(stop, {run_one: 1}):
        yield


if __name__ == "__main__":
    orphaned = threading.Event()
    work(children.attach(orphaned.set), orphaned)
