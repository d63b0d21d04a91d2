"""What an import has enrolled so far, so that it can go on where it stopped."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from knuckleid.client.calls import Client
from knuckleid.errors import NotFoundError
from knuckleid.schemas import Enrolment, Sample


class _Entry(BaseModel):
    """One accepted request. Digests alone, so that it names nobody who is later erased."""

    version: Literal[1] = 1
    subject: str
    images: set[str]
    samples: set[str]


class Journal:
    """A file of the accepted requests. An image whose line is lost or unreadable is sent again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._entries: defaultdict[str, list[_Entry]] = defaultdict(list)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            for line in file:
                with suppress(ValidationError):
                    entry = _Entry.model_validate_json(line)
                    self._entries[entry.subject].append(entry)

    def enrolled(self, client: Client, subject_id: str) -> set[str]:
        """The digests of the subject's images that were sent, and that the service still holds."""
        entries = self._entries.get(digest(subject_id.encode()), [])
        try:
            held = _marks(client.list_samples(subject_id)) if entries else set()
        except NotFoundError:
            return set()
        return {image for entry in entries if entry.samples <= held for image in entry.images}

    def add(self, images: Iterable[bytes], enrolment: Enrolment) -> None:
        entry = _Entry(
            subject=digest(enrolment.subject_id.encode()),
            images=set(map(digest, images)),
            samples=_marks(enrolment.samples),
        )
        with self._lock, self._path.open("a") as file:
            file.write(f"\n{entry.model_dump_json()}")  # so a line that was cut short stays alone


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _marks(samples: Iterable[Sample]) -> set[str]:
    """Each sample's id with its time, since another database gives out the same ids."""
    return {f"{sample.id}@{sample.created_at.timestamp()}" for sample in samples}
