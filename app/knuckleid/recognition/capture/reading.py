"""File bytes to usable knuckles: the one way in for enrolling, identifying and evaluating."""

import hashlib
import math
from dataclasses import dataclass, replace

import numpy as np

from knuckleid.recognition.capture.gate import (
    LIMITS,
    is_plainly_knuckle,
    judge,
    may_hold_outline,
)
from knuckleid.recognition.capture.images import (
    MAX_CROP_SIDE,
    Crop,
    Picture,
    read_picture,
    resize,
    to_grey,
)
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.photos import knuckles_in_photo
from knuckleid.recognition.capture.quality import Quality, measure
from knuckleid.recognition.capture.retake import Retake

__all__ = ["Capture", "Knuckle", "Quality", "Retake", "capture"]

MIN_SIDE = 40
MAX_ASPECT = 10
USUAL_CROP_ASPECT, MAX_CROP_ASPECT = 2.3, 3.2  # anything longer is a finger, not a knuckle
# A crop's shape hints at how its finger lies. Near a square the creases decide; at 2:1, hardly.
SHAPE_WEIGHT = 1.1
SCANNER_PIXELS = 200 * 160  # scanners deliver fewer, and a finger with its background needs more
MIN_PHOTO_PIXELS = 320 * 240  # a smaller picture was meant as a crop, and gets a crop's advice
STRETCHED_BLACK, STRETCHED_WHITE = 16, 242  # hardly any skin reaches both by itself
SKIN_TONES = 96, 198
FAULTS_OF_ANY_PICTURE = (Retake.BLANK, Retake.TOO_DARK)


@dataclass(frozen=True)
class Capture:
    size: tuple[int, int]  # width and height of the upright picture
    knuckles: tuple[Knuckle, ...]  # the usable ones, at most four
    retake: Retake | None  # set exactly when there are no knuckles
    digest: bytes  # of the crops, so equal for files that hold the same pixels


def capture(content: bytes) -> Capture:
    picture = read_picture(content)
    found = _knuckles_in(picture)
    if isinstance(found, Retake):
        return Capture(picture.size, (), found, b"")
    pixels = b"".join(knuckle.crop.tobytes() for knuckle in found)
    return Capture(picture.size, found, None, hashlib.sha256(pixels).digest())


def _knuckles_in(picture: Picture) -> tuple[Knuckle, ...] | Retake:
    """The picture is either a ready-made crop or a photo to be searched."""
    short_side, long_side = sorted(picture.size)
    if short_side < max(MIN_SIDE, long_side / MAX_ASPECT):
        return Retake.TOO_SMALL
    grey = to_grey(picture.overview)
    crop = resize(grey, min(1, MAX_CROP_SIDE / max(grey.shape)))
    whole = _as_knuckle(crop, picture.size)
    fault = judge(whole.quality, LIMITS.min_crop_sharpness)
    # A pale finger on a pale ground can pass the gate as a whole, so a hint starts a search.
    hints_at_outline = may_hold_outline(whole.quality) and whole.crop.size > SCANNER_PIXELS
    longest = short_side * (USUAL_CROP_ASPECT if hints_at_outline else MAX_CROP_ASPECT)
    is_fit = fault is None and long_side <= longest
    if is_fit and not hints_at_outline:
        return (whole,)
    found = knuckles_in_photo(picture, whole.quality)
    if not isinstance(found, Retake):
        return found
    if is_fit:
        return (whole,)
    is_meant_as_crop = short_side * long_side < MIN_PHOTO_PIXELS
    may_be_stretched = fault is Retake.NO_KNUCKLE and is_meant_as_crop and long_side <= longest
    if may_be_stretched and (softer := _unstretched(crop, picture.size)):
        return (softer,)
    return fault if fault and (is_meant_as_crop or fault in FAULTS_OF_ANY_PICTURE) else found


def _unstretched(crop: Crop, size: tuple[int, int]) -> Knuckle | None:
    """Auto-contrast and equalisation make skin as bold as a scene. This gives it back its tones."""
    darkest, lightest = np.percentile(crop, (1, 99))
    if darkest > STRETCHED_BLACK or lightest < STRETCHED_WHITE:
        return None
    knuckle = _as_knuckle(np.rint(np.interp(crop, (0, 255), SKIN_TONES)).astype(np.uint8), size)
    return knuckle if is_plainly_knuckle(knuckle.quality) else None


def _as_knuckle(crop: Crop, size: tuple[int, int]) -> Knuckle:
    quality = measure(crop)
    width, height = size
    outline = ((0, 0), (width, 0), (width, height), (0, height))
    elongation = math.log(width / height)
    if quality.direction + SHAPE_WEIGHT * elongation * abs(elongation) >= 0:
        return Knuckle(crop, outline, quality)
    laid_down = np.ascontiguousarray(np.rot90(crop))
    quality = replace(quality, direction=-quality.direction)
    return Knuckle(laid_down, outline[1:] + outline[:1], quality)
