"""Limits on the WebSockets of a key: their number, and the pace of each."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from knuckleid.errors import TooManyAttemptsError

MAX_FRAMES_A_SECOND = 30
_JITTER_SECONDS = 0.1  # so that a camera at just that rate is not held back


class OpenSockets:
    """Counts the sockets of one process, by the digest of their key."""

    def __init__(self, most_per_key: int) -> None:
        self._most, self._open = most_per_key, Counter[bytes]()

    @contextmanager
    def holding(self, key: bytes) -> Iterator[None]:
        if self._open[key] >= self._most:
            message = f"This key has {self._most} presentations under way."
            raise TooManyAttemptsError(message, reason="too_many_sockets", retry_after=1)
        self._open[key] += 1
        try:
            yield
        finally:
            self._open -= Counter([key])


class Pace:
    """Holds replies back, which slows a client that is too fast without refusing it."""

    def __init__(self) -> None:
        self._due = time.monotonic()

    async def wait(self) -> None:
        now = time.monotonic()
        self._due = max(self._due, now - _JITTER_SECONDS) + 1 / MAX_FRAMES_A_SECOND
        if self._due > now:
            await asyncio.sleep(self._due - now)
