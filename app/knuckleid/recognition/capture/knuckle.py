"""One usable knuckle in a picture."""

from dataclasses import dataclass

from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.capture.quality import Quality


@dataclass(frozen=True)
class Knuckle:
    crop: Crop
    outline: tuple[tuple[float, float], ...]  # four corners, in pixels of the upright picture
    quality: Quality
