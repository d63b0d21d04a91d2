"""A real `knuckleid serve`, with the processes that it starts."""

import json
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from knuckleid.schemas import NewKey
from knuckleid.services import keys
from knuckleid.services.installation import open_installation
from tests.service import COMMAND, Caller, environment, eventually

API_ONLY = ("--workers", "1", "--no-worker")


class Replica:
    def __init__(self, settings, process, log, stack):
        self.settings, self.process, self._log, self._stack = settings, process, log, stack

    @cached_property
    def address(self):
        line = self.process.stdout.readline()
        assert line, self._log.read_text()
        return line.split()[-1]

    @cached_property
    def admin(self):
        return self.new_caller("admin")

    def new_caller(self, role):
        assert self.address
        with open_installation(self.settings) as installation:
            return self.using(keys.create(installation, None, NewKey(name=role, role=role)).key)

    def using(self, key):
        """With a connection of its own."""
        return self._stack.enter_context(Caller(self.address, key))

    def children(self, name=""):
        """Those with that in their name or their command line."""
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if is_alive(child) and name in " ".join([child.name(), *child.cmdline()]):
                    found.append(child)
        return found

    def megabytes(self):
        return sum(each.memory_info().rss for each in self.children("knuckleid-api")) / 1e6

    def kill(self):
        """The parent alone. The rest have to go by themselves."""
        children = self.children()
        self.process.kill()
        eventually(lambda: not any(map(is_alive, children)))

    def log(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def serving(settings, folder, *words):
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.NamedTemporaryFile(dir=folder, delete=False))
        options = {"env": environment(settings), "stdout": subprocess.PIPE, "stderr": log}
        process = psutil.Popen([COMMAND, "serve", "--port", "0", *words], text=True, **options)
        stack.enter_context(process)
        try:
            yield Replica(settings, process, Path(log.name), stack)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
