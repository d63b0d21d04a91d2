"""What capture gives: a picture's usable knuckles, or the reason why it has none."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from knuckleid.anatomy import Position
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.capture.quality import Quality
from knuckleid.recognition.capture.retake import Retake


@dataclass(frozen=True)
class Knuckle:
    crop: Crop
    outline: tuple[tuple[float, float], ...]  # four corners, in pixels of the upright picture
    quality: Quality
    position: Position = Position.UNKNOWN


@dataclass(frozen=True)
class Capture:
    size: tuple[int, int]  # width and height of the upright picture
    knuckles: tuple[Knuckle, ...] = ()  # the usable ones, at most four
    retake: Retake | None = None  # set exactly when there are no knuckles
    doubt: Retake | None = None  # why its knuckles may fail to match their own

    @cached_property
    def digest(self) -> bytes:
        """Of the crops, so equal for files that hold the same pixels. Empty without any."""
        pixels = b"".join(knuckle.crop.tobytes() for knuckle in self.knuckles)
        return pixels and hashlib.sha256(pixels).digest()
