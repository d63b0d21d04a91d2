"""Files: private ones that appear whole or not at all, and descriptors to lock."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def draft_of(path: Path) -> Iterator[IO[bytes]]:
    """A hidden file beside `path`, which goes with the block unless it has been published."""
    descriptor, name = tempfile.mkstemp(".partial", f".{path.name}.", path.parent)
    os.close(descriptor)
    try:
        with Path(name).open("wb") as draft:
            yield draft
    finally:
        Path(name).unlink(missing_ok=True)


def publish(draft: IO[bytes], path: Path, *, replace: bool) -> None:
    """Move a draft to `path`. Raises FileExistsError if a file is there and is to stay."""
    draft.flush()
    os.fsync(draft.fileno())
    if not replace:
        # A hard link would do this in one step, but many USB drives and shares have none.
        path.touch(mode=0o600, exist_ok=False)
    Path(draft.name).replace(path)
    sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    with descriptor_of(path) as folder:
        os.fsync(folder)


@contextmanager
def descriptor_of(path: Path | str, flags: int = 0) -> Iterator[int]:
    """Open a file or folder, to sync or to lock it. A lock ends with the block."""
    descriptor = os.open(path, os.O_RDONLY | flags, 0o644)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
