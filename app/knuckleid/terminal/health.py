"""What is wrong at the door: written to the log, and sent to the service as a heartbeat."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from knuckleid.client.calls import Client
from knuckleid.errors import KnuckleidError
from knuckleid.schemas import DoorFault
from knuckleid.schemas.doors import HEARTBEAT_SECONDS

logger = logging.getLogger(__name__)

SERVICE = "service"  # the one part whose fault cannot be sent
_POLL_SECONDS, _RETRY_SECONDS = 0.5, 5


class Condition:
    def __init__(self) -> None:
        self._faults: dict[str, str] = {}
        self._unheard = {DoorFault.CAMERA.value, DoorFault.OUTPUT.value}

    @property
    def is_good(self) -> bool:
        return not self._faults

    def report(self, part: str, fault: str | None) -> None:
        """Note a part's fault, or with None that it works. Only a change is logged."""
        if fault is None:
            if self._faults.pop(part, None):
                logger.info("The %s works again.", part.replace("_", " "))
        elif fault != self._faults.get(part):
            self._faults[part] = fault
            logger.warning("%s", fault)
        self._unheard.discard(part)

    @contextmanager
    def beating(self, client: Client) -> Iterator[None]:
        """Send heartbeats, until the block ends."""
        stop = threading.Event()
        thread = threading.Thread(target=self._beat, args=(client, stop), name="heartbeat")
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            with suppress(KnuckleidError):
                client.send_heartbeat(DoorFault.STOPPED)

    def _beat(self, client: Client, stop: threading.Event) -> None:
        sent, due = None, 0.0
        while not stop.wait(_POLL_SECONDS):
            fault = next((part for part in DoorFault if part in self._faults), None)
            if SERVICE in self._faults:
                due = min(due, time.monotonic() + _RETRY_SECONDS)
            if (self._unheard and not fault) or (fault == sent and time.monotonic() < due):
                continue
            sent, due = fault, time.monotonic() + HEARTBEAT_SECONDS
            try:
                client.send_heartbeat(fault)
                self.report(SERVICE, None)
            except KnuckleidError as error:
                self.report(SERVICE, str(error))
