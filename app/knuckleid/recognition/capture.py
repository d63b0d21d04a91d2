"""File bytes to usable knuckles: the one way in for enrolling, identifying and evaluating."""

import hashlib
from dataclasses import dataclass

import numpy as np

from knuckleid.recognition.images import MAX_CROP_SIDE, Crop, read_picture, resize, to_grey
from knuckleid.recognition.quality import Quality, measure
from knuckleid.recognition.retake import Retake

__all__ = ["Capture", "Knuckle", "Quality", "Retake", "capture"]


@dataclass(frozen=True)
class Knuckle:
    crop: Crop
    outline: tuple[tuple[float, float], ...]  # four corners, in pixels of the upright picture
    quality: Quality


@dataclass(frozen=True)
class Capture:
    size: tuple[int, int]  # width and height of the upright picture
    knuckles: tuple[Knuckle, ...]  # the usable ones, at most four
    retake: Retake | None  # set exactly when there are no knuckles
    fingerprint: bytes  # equal for files that hold the same pixels


def capture(content: bytes) -> Capture:
    picture = read_picture(content)
    grey = to_grey(picture.pixels)
    fingerprint = hashlib.sha256(grey.tobytes()).digest()
    crop = resize(grey, min(1, MAX_CROP_SIDE / max(grey.shape)))
    if crop.shape[0] > crop.shape[1]:
        crop = np.ascontiguousarray(np.rot90(crop))
    quality = measure(crop)
    if quality.contrast < 0.004:
        return Capture(picture.size, (), Retake.BLANK, fingerprint)
    width, height = picture.size
    outline = ((0, 0), (width, 0), (width, height), (0, height))
    return Capture(picture.size, (Knuckle(crop, outline, quality),), None, fingerprint)
