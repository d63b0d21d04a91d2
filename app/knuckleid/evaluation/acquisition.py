"""Putting image files through the service's capture, on all cores."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from knuckleid.errors import ImageTooLargeError, UnreadableImageError
from knuckleid.evaluation.dataset import Dataset
from knuckleid.image_limits import MAX_IMAGE_BYTES
from knuckleid.progress import Progress
from knuckleid.recognition.capture.reading import Retake, capture
from knuckleid.recognition.pipeline import Shot, read_shot

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Survey:
    """What capture makes of each image. Crops are not kept, so that a large folder fits."""

    digests: dict[int, bytes] = field(default_factory=dict)  # of the readable images
    refused: dict[int, Retake] = field(default_factory=dict)  # readable, but unfit to match
    unreadable: dict[int, str] = field(default_factory=dict)

    def add(self, dataset: Dataset, images: Sequence[int], progress: Progress) -> None:
        in_parallel(
            lambda it: self._inspect(it, dataset.paths[it]), images, "Reading images", progress
        )

    def _inspect(self, image: int, path: Path) -> None:
        try:
            content = read_file(path)
            found = capture(content)
        except (UnreadableImageError, ImageTooLargeError) as error:
            self.unreadable[image] = str(error)
        else:
            # A refused picture has no crops to take a digest of.
            self.digests[image] = found.digest or hashlib.sha256(content).digest()
            if found.retake:
                self.refused[image] = found.retake


def read_file(path: Path) -> bytes:
    """No more than it takes for capture to see that a file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_IMAGE_BYTES + 1))
    except OSError as error:
        raise UnreadableImageError(f"The file cannot be opened: {error.strerror}.") from error


def shot_of(path: Path) -> Shot:
    """Of a readable image."""
    return read_shot(0, read_file(path))


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], stage: str, progress: Progress
) -> list[Result]:
    """Threads do, since the kernels release the GIL; BLAS must then not start its own."""
    results = []
    with threadpool_limits(1), ThreadPoolExecutor(cpu_count()) as pool:
        for result in pool.map(work, items):
            results.append(result)
            progress(stage, len(results) / len(items))
    return results
