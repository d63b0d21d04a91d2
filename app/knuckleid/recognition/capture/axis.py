"""A finger's own coordinates, which take position, direction and scale out of a photo."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field

Points = NDArray[np.complex128]


@dataclass(frozen=True)
class Axis:
    """Points are complex numbers, x + iy, in pixels. Lengths are in finger widths."""

    origin: complex
    step: complex  # one finger width, towards the hand

    @property
    def width(self) -> float:
        return abs(self.step)

    def point(self, along: float, across: float = 0) -> complex:
        return self.origin + self.step * complex(along, across)

    def place_of(self, point: complex) -> complex:
        """The inverse of `point`: along + i across."""
        return (point - self.origin) / self.step

    def corners(self, length: float, breadth: float) -> list[complex]:
        """Those of a rectangle around the origin, clockwise from the top left of its strip."""
        signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        return [self.point(along * length / 2, across * breadth / 2) for along, across in signs]

    def enlarged(self, factor: float) -> "Axis":
        """The same axis in a picture `factor` times as large."""
        corner = 0.5 + 0.5j  # whole coordinates are the centres of pixels, not their corners
        return Axis((self.origin + corner) * factor - corner, self.step * factor)

    def part_of(self, image: Field, length: float, breadth: float) -> tuple["Axis", Field]:
        """The part of the image around such a rectangle, and this axis within that part."""
        corners, margin = np.array(self.corners(length, breadth)), 3  # for the interpolation
        left, top = (max(int(each.min()) - margin, 0) for each in (corners.real, corners.imag))
        right, bottom = (int(each.max()) + margin + 1 for each in (corners.real, corners.imag))
        return Axis(self.origin - complex(left, top), self.step), image[top:bottom, left:right]

    def strip(
        self,
        image: Field,
        along: tuple[float, float],
        breadth: float,
        density: float,
        interpolation: int = cv2.INTER_LINEAR,
        border: int = cv2.BORDER_CONSTANT,
    ) -> Field:
        """That stretch of the finger, lying with its tip to the left.

        `density` is the number of pixels that a finger width gets.
        """
        start, end = along
        columns, rows = round((end - start) * density), round(breadth * density)
        first = self.point(start + 0.5 / density, (1 - rows) / 2 / density)
        pixel = self.step / density
        matrix = np.array(
            [[pixel.real, -pixel.imag, first.real], [pixel.imag, pixel.real, first.imag]]
        )
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, (columns, rows), flags=flags, borderMode=border)
