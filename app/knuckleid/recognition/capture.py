"""File bytes to usable knuckles: the one way in for enrolling, identifying and evaluating."""

import hashlib
import math
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from knuckleid.recognition.finder.fingers import Finger
from knuckleid.recognition.finder.hand import find_hand
from knuckleid.recognition.finder.silhouette import Silhouette
from knuckleid.recognition.finder.site import CORE_BREADTH, CORE_LENGTH, Site, core_of
from knuckleid.recognition.gate import MIN_CROP_SHARPNESS, MIN_PHOTO_SHARPNESS, judge
from knuckleid.recognition.images import (
    MAX_CROP_SIDE,
    Crop,
    Picture,
    Pixels,
    overview_of,
    read_picture,
    resize,
    to_grey,
)
from knuckleid.recognition.quality import Quality, measure
from knuckleid.recognition.retake import Retake

__all__ = ["Capture", "Knuckle", "Quality", "Retake", "capture"]

MIN_SIDE = 40
MAX_ASPECT = 8  # of any picture
MAX_CROP_ASPECT = 3.2  # anything longer shows more of the finger than its knuckle
# A crop's shape hints at how its finger lies. At 2:1 only very clear creases overrule it.
SHAPE_WEIGHT = 0.4
MIN_PHOTO_PIXELS = 320 * 240  # a smaller picture was meant as a crop, and gets a crop's advice
MIN_FINGER_WIDTH = 24  # pixels
HAND_BREADTH = 5  # finger widths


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
    fingerprint: bytes  # of the crops, so equal for files that hold the same pixels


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
    overview = overview_of(picture.pixels)
    whole = _as_crop(overview, picture.size)
    fault = judge(whole.quality, MIN_CROP_SHARPNESS)
    if fault is None and long_side <= MAX_CROP_ASPECT * short_side:
        return (whole,)

    hand = find_hand(overview)
    factor = len(picture.pixels) // len(overview)
    outcomes = [_on_finger(finger.enlarged(factor), picture) for finger in hand.fingers]
    if knuckles := tuple(outcome for outcome in outcomes if isinstance(outcome, Knuckle)):
        return knuckles
    if short_side * long_side < MIN_PHOTO_PIXELS or fault in (Retake.BLANK, Retake.TOO_DARK):
        return fault or Retake.NO_KNUCKLE
    faults = [outcome for outcome in outcomes if isinstance(outcome, Retake)]
    return mode(faults) if faults else _why_no_fingers(hand.silhouette, fault)


def _as_crop(overview: Pixels, size: tuple[int, int]) -> Knuckle:
    grey = to_grey(overview)
    crop = resize(grey, min(1, MAX_CROP_SIDE / max(grey.shape)))
    quality = measure(crop)
    width, height = size
    outline = ((0, 0), (width, 0), (width, height), (0, height))
    if quality.direction + SHAPE_WEIGHT * math.log(width / height) >= 0:
        return Knuckle(crop, outline, quality)
    turned = np.ascontiguousarray(np.rot90(crop))
    return Knuckle(
        turned, outline[1:] + outline[:1], replace(quality, direction=-quality.direction)
    )


def _on_finger(finger: Finger, picture: Picture) -> Knuckle | Retake:
    site = Site.on(finger, picture.pixels)
    width, height = picture.size
    scale = width / picture.pixels.shape[1]
    corners = site.axis.enlarged(scale).corners(CORE_LENGTH, CORE_BREADTH)
    if not all(0 <= corner.real < width and 0 <= corner.imag < height for corner in corners):
        return Retake.CUT_OFF
    if site.axis.width < MIN_FINGER_WIDTH:
        return Retake.TOO_FAR
    crop = site.cut_from(picture.pixels)
    quality = measure(core_of(crop))
    outline = tuple((float(corner.real), float(corner.imag)) for corner in corners)
    return judge(quality, MIN_PHOTO_SHARPNESS) or Knuckle(crop, outline, quality)


def _why_no_fingers(silhouette: Silhouette, fault: Retake | None) -> Retake:
    if fault in (Retake.BLURRED, Retake.NOISY):
        return fault
    if silhouette.sides_touched >= 2:
        return Retake.CUT_OFF
    return Retake.NO_HAND
