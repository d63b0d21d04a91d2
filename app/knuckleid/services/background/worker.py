"""The worker. Any number may run beside each other.

It is a process apart from the API, so that its Python never holds a door's request up.
"""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knuckleid.services.events import mqtt, webhook_sender
from knuckleid.services.installation import Installation, open_installation
from knuckleid.services.loops import repeating
from knuckleid.services.maintenance import housekeeping
from knuckleid.services.models import schedule
from knuckleid.services.models.supervisor import run_next_training
from knuckleid.services.people import erasure
from knuckleid.settings import Settings


@contextmanager
def working(installation: Installation, stop: threading.Event) -> Iterator[None]:
    steps: dict[Callable[[], object], float] = {
        lambda: housekeeping.tidy(installation): 0.5,
        lambda: schedule.queue_due_trainings(installation): 0.5,
        lambda: run_next_training(installation, stop): 0.25,
        lambda: asyncio.run(webhook_sender.deliver(installation, stop)): 1,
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
