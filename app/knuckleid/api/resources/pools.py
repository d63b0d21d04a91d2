"""A bounded pool of threads, which refuses work that it could not do in good time."""

import asyncio
import contextvars
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from knuckleid.errors import UnavailableError

Result = TypeVar("Result")

_MAX_WAIT_SECONDS = 10  # by then the caller has given up, or should be told to try elsewhere
_TOO_BUSY = "The service is too busy. Try again."


class ThreadPool(ThreadPoolExecutor):
    """Threads of which one key gets at most half, with a queue that has room for every key."""

    def __init__(self, name: str, threads: int, queue: int) -> None:
        super().__init__(threads, name)
        self._capacity = threads + queue
        self._taken = Counter[bytes]()  # places, by key
        self._turns = defaultdict[bytes, asyncio.Semaphore](
            lambda: asyncio.Semaphore(max(1, threads // 2))
        )

    def require_room(self, key: bytes) -> None:
        if self._taken[key] and self._taken.total() >= self._capacity:
            raise UnavailableError(_TOO_BUSY)

    async def run(self, work: Callable[[], Result], key: bytes = b"") -> Result:
        """Run the work in a thread. `key` is the digest of a valid key, or empty for all others."""
        self.require_room(key)
        deadline = time.monotonic() + _MAX_WAIT_SECONDS
        context = contextvars.copy_context()  # which holds the request's id, for the log

        def work_unless_late() -> Result:
            if time.monotonic() > deadline:
                raise UnavailableError(_TOO_BUSY)
            return context.run(work)

        self._taken[key] += 1
        try:
            async with self._turns[key]:
                return await asyncio.get_running_loop().run_in_executor(self, work_unless_late)
        finally:
            self._taken[key] -= 1
            if not self._taken[key]:
                del self._taken[key], self._turns[key]
