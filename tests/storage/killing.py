"""A real SIGKILL at a chosen step of a piece of work."""

import itertools
import multiprocessing
import os
import signal
import sys

from sqlalchemy import Engine, event


def is_killed(step, work, *arguments):
    """Steps are commits, renames and reports of progress. False if the work has fewer."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["knuckleid.services.maintenance.backups", "psycopg"])
    process = context.Process(target=_work_until, args=(step, work, *arguments))
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return bool(process.exitcode)


def _work_until(last_step, work, *arguments):
    steps = itertools.count()

    def step(*_):
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    event.listen(Engine, "commit", step)
    sys.addaudithook(lambda name, _: name == "os.rename" and step())
    work(*arguments, step)
