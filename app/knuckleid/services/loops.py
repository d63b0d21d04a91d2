"""Threads that repeat one step, and that no failure of it ends."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from knuckleid.errors import KnuckleidError

logger = logging.getLogger(__name__)

_PAUSE_AFTER_FAILURE = 2.0  # seconds


@contextmanager
def repeating(stop: threading.Event, steps: Mapping[Callable[[], object], float]) -> Iterator[None]:
    """Run each step, with its pause in seconds, until the block ends or `stop` is set."""
    threads = [threading.Thread(target=_repeat, args=(stop, *step)) for step in steps.items()]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


@contextmanager
def logging_failures() -> Iterator[None]:
    try:
        yield
    except KnuckleidError as error:
        logger.warning("Background work will be tried again: %s", error.__cause__ or error)
    except Exception:
        logger.exception("Background work failed, and will be tried again.")


def _repeat(stop: threading.Event, step: Callable[[], object], interval: float) -> None:
    while not stop.is_set():
        pause = _PAUSE_AFTER_FAILURE
        with logging_failures():
            step()
            pause = interval
        stop.wait(pause)
