"""A picture that is a knuckle's crop already, as a scanner delivers it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from knuckleid.recognition.capture.gate import (
    LIMITS,
    is_plainly_knuckle,
    judge,
    may_hold_outline,
)
from knuckleid.recognition.capture.images import MAX_CROP_SIDE, Crop, Picture, resize, to_grey
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.quality import measure
from knuckleid.recognition.capture.retake import Retake


@dataclass(frozen=True)
class Crops:
    """Texture cannot tell skin from every wall or floor, so a crop must have a crop's size too."""

    most_pixels: int = 260_000  # three times each side of the largest research crops, 160x180
    scanner_pixels: int = 200 * 160  # they deliver fewer, and a finger with its ground needs more
    photo_pixels: int = 320 * 240  # a smaller picture was meant as a crop, and gets a crop's advice
    # Above a scanner's size, these shapes are cameras'. So are the few smaller formats.
    camera_aspects: tuple[float, ...] = (11 / 9, 5 / 4, 4 / 3, 3 / 2, 16 / 10, 5 / 3, 16 / 9)
    small_frames: tuple[tuple[int, int], ...] = ((120, 160), (144, 176), (176, 240), (240, 240))
    usual_aspect: float = 2.3
    most_aspect: float = 3.2  # anything longer is a finger, not a knuckle
    # A crop's shape hints at how its finger lies. Near a square the creases decide; at 2:1, hardly.
    shape_weight: float = 1.1
    stretched: tuple[int, int] = (16, 242)  # hardly any skin reaches both by itself
    skin_tones: tuple[int, int] = (96, 198)


CROPS = Crops()


def has_size_of_crop(size: tuple[int, int]) -> bool:
    short, long = sorted(size)
    is_frame = (short, long) in CROPS.small_frames or (
        short * long > CROPS.scanner_pixels
        and any(abs(long - aspect * short) < 2 for aspect in CROPS.camera_aspects)
    )
    return not is_frame and short * long <= CROPS.most_pixels and long <= CROPS.most_aspect * short


class ReadyMade:
    """The picture, taken as one crop."""

    def __init__(self, picture: Picture) -> None:
        grey = to_grey(picture.overview)
        self._size = picture.size
        self._crop = resize(grey, min(1, MAX_CROP_SIDE / max(grey.shape)))
        self._whole = _as_knuckle(self._crop, picture.size)
        self._fault = judge(self._whole.quality, LIMITS.min_crop_sharpness)
        # A pale finger on a pale ground can pass the gate as a whole.
        self._may_be_photo = (
            may_hold_outline(self._whole.quality) and self._crop.size > CROPS.scanner_pixels
        )

    def beyond_doubt(self) -> tuple[Knuckle] | None:
        return None if self._fault or self._may_be_photo else (self._whole,)

    def for_want_of_fingers(self) -> tuple[Knuckle] | Retake | None:
        """Once no finger has been found in it. None if it was hardly meant as a crop."""
        short, long = sorted(self._size)
        if self._may_be_photo and long > CROPS.usual_aspect * short:
            return None
        if self._fault is None:
            return (self._whole,)
        if short * long >= CROPS.photo_pixels:
            return None
        softer = self._unstretched() if self._fault is Retake.NO_KNUCKLE else None
        return (softer,) if softer else self._fault

    def _unstretched(self) -> Knuckle | None:
        """Auto-contrast and equalisation make skin as bold as a scene. This undoes them."""
        darkest, lightest = np.percentile(self._crop, (1, 99))
        if darkest > CROPS.stretched[0] or lightest < CROPS.stretched[1]:
            return None
        softer = np.rint(np.interp(self._crop, (0, 255), CROPS.skin_tones)).astype(np.uint8)
        knuckle = _as_knuckle(softer, self._size)
        return knuckle if is_plainly_knuckle(knuckle.quality) else None


def _as_knuckle(crop: Crop, size: tuple[int, int]) -> Knuckle:
    quality = measure(crop)
    width, height = size
    outline = ((0, 0), (width, 0), (width, height), (0, height))
    elongation = math.log(width / height)
    if quality.direction + CROPS.shape_weight * elongation * abs(elongation) >= 0:
        return Knuckle(crop, outline, quality)
    laid_down = np.ascontiguousarray(np.rot90(crop))
    quality = replace(quality, direction=-quality.direction)
    return Knuckle(laid_down, outline[1:] + outline[:1], quality)
