"""The time, always in UTC, and how long things take."""

import time
from datetime import UTC, datetime

CLOCK_SKEW_SECONDS = 5  # how far the clocks of two replicas may differ


def now() -> datetime:
    return datetime.now(UTC)


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, name: str) -> None:
        """Put the seconds since the last lap down to `name`."""
        moment = time.perf_counter()
        self.laps[name], self._last = moment - self._last, moment
