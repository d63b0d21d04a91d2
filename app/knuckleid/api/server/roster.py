"""What the server processes of one `serve` know of each other, through a folder that they share.

Each notes there which models it has loaded, and prometheus_client keeps its counts there.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.multiprocess import mark_process_dead

# What a server process tells its parent, a byte each: that it can serve, that a connection ended.
READY, CLOSED = b"r", b"c"
_MEMORY = Path("/dev/shm")  # writing to a mapped file on a full disk would kill the process


@dataclass(frozen=True)
class Roster:
    """As the process at `position` sees it."""

    folder: Path
    position: int
    size: int

    @property
    def variables(self) -> dict[str, str]:
        return {"PROMETHEUS_MULTIPROC_DIR": str(self.folder)}

    def note(self, models: str) -> None:
        if self._models_of(self.position) != models:
            with suppress(FileNotFoundError):  # all are stopping, and one has removed the folder
                self._entry(self.position).write_text(models)

    def withdraw(self, pid: int) -> None:
        with suppress(FileNotFoundError):  # all are stopping, and one has removed the folder
            mark_process_dead(pid, self.folder)  # type: ignore[no-untyped-call]
        self._entry(self.position).unlink(missing_ok=True)

    def others_have(self, models: str) -> bool:
        others = set(range(self.size)) - {self.position}
        return all(self._models_of(position) == models for position in others)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _entry(self, position: int) -> Path:
        return self.folder / f"models-{position}"

    def _models_of(self, position: int) -> str | None:
        with suppress(FileNotFoundError):
            return self._entry(position).read_text()
        return None


@contextmanager
def new_rosters(size: int) -> Iterator[list[Roster]]:
    place = _MEMORY if os.access(_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(prefix="knuckleid-", dir=place) as folder:
        yield [Roster(Path(folder), position, size) for position in range(size)]
