"""A bounded pool of threads, which refuses work that it could not do in good time."""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from knuckleid.errors import UnavailableError

Result = TypeVar("Result")

_MAX_WAIT_SECONDS = 10  # by then the caller has given up, or should be told to try elsewhere
_TOO_BUSY = "The service is too busy. Try again."


class Lane(ThreadPoolExecutor):
    def __init__(self, name: str, threads: int, queue: int) -> None:
        super().__init__(threads, name)
        self._capacity = threads + queue
        self._taken = 0

    def require_room(self) -> None:
        if self._taken >= self._capacity:
            raise UnavailableError(_TOO_BUSY)

    async def run(self, work: Callable[[], Result]) -> Result:
        self.require_room()
        deadline = time.monotonic() + _MAX_WAIT_SECONDS
        context = contextvars.copy_context()  # which holds the request's id, for the log

        def work_unless_late() -> Result:
            if time.monotonic() > deadline:
                raise UnavailableError(_TOO_BUSY)
            return context.run(work)

        self._taken += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self, work_unless_late)
        finally:
            self._taken -= 1
