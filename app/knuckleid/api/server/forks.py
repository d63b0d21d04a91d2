"""Children that share the parent's memory, are replaced if they die, and stop with the parent.

The parent must have no other thread and no open database. It holds a pipe open, which the kernel
closes even if the parent is killed, and each child takes that as its signal to stop.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

from knuckleid.services.children import PATIENCE_SECONDS, when_closed

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    name: str  # as `ps` and `top` show it, so at most 15 letters
    run: Callable[[threading.Event], object]  # until that is set
    when_lost: Callable[[], object] = lambda: None


class Forks:
    def __init__(self) -> None:
        self._reader, self._writer = os.pipe()
        self._children: dict[BaseProcess, Job] = {}

    def start(self, job: Job) -> None:
        child = multiprocessing.get_context("fork").Process(target=self._run, args=(job,))
        child.start()
        self._children[child] = job

    def lost(self) -> list[Job]:
        """The jobs whose processes have ended since the last call."""
        jobs = []
        for child in [each for each in self._children if not each.is_alive()]:
            jobs.append(job := self._children.pop(child))
            job.when_lost()
            logger.warning("The process %s ended with %s.", job.name, child.exitcode)
        return jobs

    def close(self) -> None:
        os.close(self._writer)
        deadline = time.monotonic() + PATIENCE_SECONDS
        for child in self._children:
            child.join(max(0, deadline - time.monotonic()))
            child.kill()
            child.join()
        os.close(self._reader)

    def _run(self, job: Job) -> None:
        os.close(self._writer)
        # Ctrl-C reaches the whole process group, but it is for the parent to stop things in order.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        with suppress(OSError):
            Path("/proc/self/comm").write_text(job.name)
        when_closed(self._reader, (orphaned := threading.Event()).set)
        job.run(orphaned)
