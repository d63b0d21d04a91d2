"""Cuts a knuckle out of a photo, at a direction and scale that its finger sets."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.anatomy import Position
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis, Points
from knuckleid.recognition.capture.gate import LIMITS, judge
from knuckleid.recognition.capture.images import (
    Crop,
    Picture,
    Pixels,
    painted_over,
    resize,
    to_grey,
)
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.quality import measure
from knuckleid.recognition.capture.retake import Retake


@dataclass(frozen=True)
class Cutting:
    """In finger widths. Stored crops cannot be cut again, so their geometry must not change."""

    length: float = (
        2.2  # the skin around the creases counts: it outlasts a blur that wipes them out
    )
    breadth: float = 0.88
    density: int = 100  # pixels to a finger width
    core_length: float = 1.2  # the creases themselves, which must be in view
    core_breadth: float = 0.72
    skin_breadth: float = 0.92  # of the finger's breadth at each place; the rest is its outline
    fade: float = 0.06  # from skin to paint, so that the paint makes no edge
    least_width: int = 24  # pixels of the photo: a narrower finger cannot match
    ample_width: int = 36  # and one as wide as this matches at its best


CUTTING = Cutting()


@dataclass(frozen=True, eq=False)
class Site:
    """Where one knuckle is. Both finders hand this over."""

    axis: Axis  # from the knuckle's middle
    centres: Points  # of the finger at some places along it
    widths: Field  # and its widths there, in pixels
    bare: tuple[float, float]  # as in `Joint`

    def knuckle(self, picture: Picture, position: Position = Position.UNKNOWN) -> Knuckle | Retake:
        if self.axis.width < CUTTING.least_width:
            return Retake.TOO_FAR
        width, height = picture.size
        axis = self.axis.enlarged(width / picture.pixels.shape[1])
        corners = axis.corners(CUTTING.core_length, CUTTING.core_breadth)
        outline = tuple((float(corner.real), float(corner.imag)) for corner in corners)
        if not all(0 <= x < width and 0 <= y < height for x, y in outline):
            return Retake.CUT_OFF
        if self.bare[1] - self.bare[0] < CUTTING.core_length / 2:
            return Retake.NO_KNUCKLE
        crop = self._cut(picture.pixels)
        quality = measure(core_of(crop))
        match judge(quality, LIMITS.min_photo_sharpness, is_on_hand=bool(position)):
            case None:
                return Knuckle(crop, outline, quality, position)
            case Retake.BLURRED if self.axis.width < CUTTING.ample_width:
                return Retake.TOO_FAR
            case Retake.BLANK:
                return Retake.NO_KNUCKLE
            case fault:
                return fault

    def _cut(self, photo: Pixels) -> Crop:
        """Skin only. Outlines and rings look alike on everyone, so they are painted over."""
        # A warp only samples, so shrinking is left to a resize, which averages.
        excess = math.ceil(self.axis.width / CUTTING.density)
        along, density = (-CUTTING.length / 2, CUTTING.length / 2), excess * CUTTING.density
        axis, part = self.axis.part_of(photo, CUTTING.length, CUTTING.breadth)
        strip = axis.strip(to_grey(part), along, CUTTING.breadth, density, cv2.INTER_CUBIC)
        grey = resize(strip, 1 / excess).astype(np.float32)
        skin = self._skin(len(grey), grey.shape[1])
        return np.asarray(cv2.convertScaleAbs(painted_over(grey, skin)), np.uint8)

    def _skin(self, rows: int, columns: int) -> Field:
        along = (np.arange(columns) - (columns - 1) / 2) / CUTTING.density
        across = (np.arange(rows, dtype=np.float32) - (rows - 1) / 2)[:, None] / CUTTING.density
        centres = (self.centres - self.axis.origin) / self.axis.step
        middle = np.interp(along, centres.real, centres.imag).astype(np.float32)
        halves = CUTTING.skin_breadth / 2 * self.widths / self.axis.width
        reach = np.interp(along, centres.real, halves).astype(np.float32)
        from_ends = np.minimum(along - self.bare[0], self.bare[1] - along).astype(np.float32)
        from_outline = np.minimum(reach - np.abs(across - middle), from_ends)
        return np.asarray((from_outline / CUTTING.fade).clip(0, 1))


def core_of(crop: Crop) -> Crop:
    top = round((CUTTING.breadth - CUTTING.core_breadth) * CUTTING.density / 2)
    left = round((CUTTING.length - CUTTING.core_length) * CUTTING.density / 2)
    return crop[top:-top, left:-left]
