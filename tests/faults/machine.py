"""A PostgreSQL and a disk of the test's own, which it may stop and fill."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


class Postgres:
    """Reachable only through a socket in its folder."""

    def __init__(self, folder):
        self._folder = folder
        self.url = f"postgresql://postgres@/postgres?host={folder}"

    def run(self, program, *words):
        found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}")) or [program]
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        options = {"cwd": self._folder, "user": user, "stdout": subprocess.DEVNULL}
        subprocess.run([found[-1], "-D", "data", *words], check=True, **options)

    def start(self):
        self.run("pg_ctl", "-l", os.devnull, "-o", f"-k {self._folder} -h ''", "start")

    def crash(self):
        self.run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def running_postgres(parent=None):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        server = Postgres(folder)
        server.run("initdb", "-U", "postgres", "--auth", "trust", "-E", "UTF8", "--no-sync")
        server.start()
        try:
            yield server
        finally:
            with suppress(subprocess.CalledProcessError):  # a failed test left it stopped
                server.crash()


@contextmanager
def small_disk():
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", folder]).returncode:
            pytest.skip("mounting a tmpfs needs root")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk):
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    yield
    ballast.unlink()
