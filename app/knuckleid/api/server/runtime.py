"""What a serving process holds."""

import asyncio
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import cv2
from threadpoolctl import threadpool_limits

from knuckleid.api.bodies import Bodies
from knuckleid.api.metrics import Metrics
from knuckleid.api.server.lanes import Lane
from knuckleid.api.server.roster import Roster
from knuckleid.errors import UnavailableError
from knuckleid.recognition.warmup import warm_up
from knuckleid.schemas import Caller
from knuckleid.services.installation import Installation, open_installation
from knuckleid.services.loops import repeating
from knuckleid.services.models.indexes import Indexes
from knuckleid.settings import Settings

_REFRESH_SECONDS = 0.5
_READINESS_POLLS, _POLL_SECONDS = 20, 0.05  # long enough for the others' next refresh


@dataclass
class Runtime:
    installation: Installation
    indexes: Indexes
    lane: Lane  # all blocking work runs in one of these three
    # Decoding can take 20 bytes a pixel. Large images take turns, and hold no door up.
    lane_for_large_images: Lane
    lane_for_monitoring: Lane  # which matters most when the others are full
    bodies: Bodies
    metrics: Metrics
    roster: Roster | None  # None if this process serves alone
    callers: dict[bytes, Caller] = field(default_factory=dict)  # keys last seen valid, by digest

    def refresh(self) -> str:
        """Catch up with SQL, and name the models that are now loaded."""
        models = str(self.indexes.refresh())
        if self.roster:
            self.roster.note(models)
        return models

    async def require_all_ready(self) -> None:
        for _ in range(_READINESS_POLLS):
            models = await self.lane_for_monitoring.run(self.refresh)
            if self.roster is None or self.roster.others_have(models):
                return
            await asyncio.sleep(_POLL_SECONDS)
        raise UnavailableError("Another server process is still loading.")


@contextmanager
def start_runtime(settings: Settings, roster: Roster | None) -> Iterator[Runtime]:
    # Requests run side by side already; more threads within one would only contend.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with (
        open_installation(settings) as installation,
        Lane("request", settings.threads, settings.max_queued_requests) as lane,
        Lane("large", 1, settings.max_queued_requests) as large,
        Lane("monitoring", 1, settings.max_queued_requests) as monitoring,
    ):
        indexes, bodies, metrics = Indexes(installation), Bodies(settings), Metrics(roster)
        runtime = Runtime(installation, indexes, lane, large, monitoring, bodies, metrics, roster)
        warm_up()
        gc.freeze()  # else every full collection walks the libraries' objects, while a door waits
        runtime.refresh()
        with repeating(threading.Event(), {runtime.refresh: _REFRESH_SECONDS}):
            yield runtime
