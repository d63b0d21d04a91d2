"""Pictures: reading one from a file, and what is commonly done to its pixels."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture import decoding
from knuckleid.recognition.capture.decoding import Pixels as Pixels

Crop = NDArray[np.uint8]  # grey, the finger lying across, at most MAX_CROP_SIDE long
Depth = TypeVar("Depth", np.uint8, np.float32)

MAX_CROP_SIDE = 512
OVERVIEW_PIXELS = 400 * 300
# A JPEG is decoded at a half, a quarter or an eighth of its size while both sides keep this many
# pixels: a hand that fills such a frame has all the detail that the matcher uses.
ENOUGH_SIDE = 600

# What `read_picture` decodes with. A server sets it for each request, to bound the request's work.
DECODER = ContextVar[Callable[[bytes, int], decoding.Decoded]]("decoder", default=decoding.decode)


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # upright; fewer than in the file if that is large
    size: tuple[int, int]  # the file's upright width and height
    content: bytes  # the file
    coarser: "Picture | None" = None  # the one that this is `finer` than

    @cached_property
    def overview(self) -> Pixels:
        """Shrunk to about OVERVIEW_PIXELS, which is enough to show shapes."""
        return self.coarser.overview if self.coarser else _overview_of(self.pixels)

    @property
    def overview_factor(self) -> int:
        return len(self.pixels) // len(self.overview)

    def finer(self) -> "Picture":
        """With twice the detail, if the file has it, and the same overview."""
        height, width = self.pixels.shape[:2]
        if width == self.size[0] or 4 * height * width > decoding.MAX_DECODED_PIXELS:
            return self
        enough_side = 2 * min(height, width) - 1  # halving a side rounds it up
        return replace(read_picture(self.content, enough_side), coarser=self)


def read_picture(content: bytes, enough_side: int = ENOUGH_SIDE) -> Picture:
    """Decode an upload, or raise an error that says what is wrong with it."""
    return Picture(*DECODER.get()(content, enough_side), content)


def encode_crop(crop: Crop) -> bytes:
    """A lossless PNG file with no metadata."""
    return cv2.imencode(".png", crop)[1].tobytes()


def decode_crop(content: bytes) -> Crop:
    return decoding.decode(content, ENOUGH_SIDE)[0]


def to_grey(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2:
        return pixels
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def resize(pixels: NDArray[Depth], factor: float) -> NDArray[Depth]:
    height, width = pixels.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), pixels.dtype)


def painted_over(grey: Field, keep: Field) -> Field:
    """Where `keep` falls from 1 to 0, fade into the smoothed brightness of what is kept nearby."""
    kept = cv2.merge([grey * keep, keep])
    # Each wider window counts for less, so the paint joins on without a step and carries far.
    pooled = sum(cv2.blur(kept, (side, side)) / side for side in (7, 21, 63))
    totals, weights = cv2.split(np.asarray(pooled))
    everywhere = [mean / 255 for mean in cv2.mean(kept)]
    paint = (totals + everywhere[0]) / (weights + everywhere[1] + 1e-9)
    return np.asarray(paint + keep * (grey - paint))


def _overview_of(pixels: Pixels) -> Pixels:
    """Shrunk by a whole factor, which is several times faster than by any other."""
    height, width = pixels.shape[:2]
    factor = min(max(1, round(math.sqrt(height * width / OVERVIEW_PIXELS))), height, width)
    return resize(pixels[: height - height % factor, : width - width % factor], 1 / factor)
