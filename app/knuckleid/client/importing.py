"""Enrolling a folder: several subjects at a time, and each image that can be."""

import threading
import unicodedata
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from knuckleid import errors
from knuckleid.client.arguments import read_image
from knuckleid.client.calls import Client
from knuckleid.client.journal import Journal, digest
from knuckleid.errors import KnuckleidError
from knuckleid.folders import Layout, as_text
from knuckleid.schemas import MAX_IMAGES

_BATCH_BYTES = 16 << 20  # a request is closed at this size, which bounds memory at both ends
# Any other file would meet these too.
FATAL = (
    errors.UnauthenticatedError,
    errors.ForbiddenError,
    errors.NotFoundError,
    errors.UnavailableError,
    errors.UnreachableError,
    errors.UnexpectedAnswerError,
)


class FileReport(NamedTuple):
    """What became of one file."""

    file: str
    subject_id: str
    status: Literal["enrolled", "enrolled_before", "refused"]
    code: str | None = None
    reason: str | None = None
    detail: str | None = None


class _File(NamedTuple):
    name: str
    content: bytes


@dataclass
class Importer:
    """Enrols the files of a folder. `report` is called for each file, from any thread."""

    client: Client
    root: Path
    journal: Journal
    report: Callable[[FileReport], object]

    def __post_init__(self) -> None:
        self._stopped = threading.Event()

    def run(self, layout: Layout, jobs: int) -> None:
        """Enrol all. After an error or Ctrl-C, the requests under way still reach the journal."""
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for job in as_completed([pool.submit(self._import, *it) for it in layout.items()]):
                    job.result()
            finally:
                self._stopped.set()
                pool.shutdown(cancel_futures=True)

    def _import(self, name: str, paths: list[Path]) -> None:
        subject_id = unicodedata.normalize("NFC", name)  # macOS stores é as e and an accent
        batch: list[_File] = []
        for file in self._unsent(subject_id, paths):
            batch.append(file)
            if len(batch) == MAX_IMAGES or sum(len(it.content) for it in batch) >= _BATCH_BYTES:
                self._send(subject_id, batch)
                batch = []
        self._send(subject_id, batch)

    def _unsent(self, subject_id: str, paths: list[Path]) -> Iterator[_File]:
        enrolled = self.journal.enrolled(self.client, subject_id)
        for path in paths:
            if self._stopped.is_set():
                return
            name = as_text(path)
            try:
                content = read_image(self.root / path)
            except OSError as error:
                fault = errors.UnreadableImageError(f"It cannot be read: {error.strerror}.")
                self._refuse(subject_id, name, fault)
                continue
            if digest(content) in enrolled:
                self.report(FileReport(name, subject_id, "enrolled_before"))
            else:
                yield _File(name, content)

    def _send(self, subject_id: str, batch: list[_File]) -> None:
        if not batch or self._stopped.is_set():
            return
        contents = [file.content for file in batch]
        try:
            enrolment = self.client.enrol(subject_id, contents)
        except FATAL:
            raise
        except KnuckleidError as error:
            self._send_the_rest(subject_id, batch, error)
            return
        self.journal.add(contents, enrolment)
        for file in batch:
            self.report(FileReport(file.name, subject_id, "enrolled"))

    def _send_the_rest(self, subject_id: str, batch: list[_File], error: KnuckleidError) -> None:
        """Send a refused batch again in halves, which also finds a fault that names no image."""
        at_fault = 0 if len(batch) == 1 else error.image
        if at_fault is not None:
            self._refuse(subject_id, batch.pop(at_fault).name, error)
        middle = len(batch) // 2
        self._send(subject_id, batch[:middle])
        self._send(subject_id, batch[middle:])

    def _refuse(self, subject_id: str, name: str, error: KnuckleidError) -> None:
        self.report(FileReport(name, subject_id, "refused", error.code, error.reason, str(error)))
