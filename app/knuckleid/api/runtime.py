"""What a serving process holds, and the bounded pool in which all blocking work runs."""

import asyncio
import gc
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import cv2
from threadpoolctl import threadpool_limits

from knuckleid.errors import UnavailableError
from knuckleid.recognition.warmup import warm_up
from knuckleid.schemas import Caller
from knuckleid.services.background.loops import repeating
from knuckleid.services.indexes import Indexes
from knuckleid.services.installation import Installation, open_installation
from knuckleid.settings import Settings

Result = TypeVar("Result")

_REFRESH_SECONDS = 0.5


@dataclass
class Runtime:
    installation: Installation
    indexes: Indexes
    pool: ThreadPoolExecutor
    callers: dict[bytes, Caller] = field(default_factory=dict)  # keys last seen valid, by digest
    in_pool: int = 0

    async def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        settings = self.installation.settings
        if self.in_pool >= settings.threads + settings.max_queued_requests:
            raise UnavailableError("The service is too busy. Try again.")
        self.in_pool += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self.pool, work, *arguments)
        finally:
            self.in_pool -= 1


@contextmanager
def start_runtime(settings: Settings) -> Iterator[Runtime]:
    # Requests run side by side already; more threads within one would only contend.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with (
        open_installation(settings) as installation,
        ThreadPoolExecutor(settings.threads, "request") as pool,
    ):
        indexes = Indexes(installation)
        warm_up()
        gc.freeze()  # else every full collection walks the libraries' objects, while a door waits
        indexes.refresh()
        with repeating(threading.Event(), {indexes.refresh: _REFRESH_SECONDS}):
            yield Runtime(installation, indexes, pool)
