"""A hand's 21 landmarks, and what follows from their geometry."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from knuckleid.anatomy import Side
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis, Points

WRIST = 0
BASE, MAJOR, MINOR, TIP = range(4)  # a finger's landmarks
INDEX, MIDDLE, RING, LITTLE = range(4)
# The wrist, the thumb without its tip, and each finger's base and major knuckle.
PALM_LANDMARKS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


@dataclass(frozen=True)
class Proportions:
    """Medians over photos of flat hands, from the index to the little finger."""

    widths: tuple[float, ...] = (0.272, 0.276, 0.256, 0.228)  # over `Hand.size`
    lengths: tuple[float, ...] = (0.99, 1.11, 1.05, 0.85)  # over the mean of the four
    box_per_palm: float = 2  # how MediaPipe frames the next look at a hand
    box_shift: float = 0.1


PROPORTIONS = Proportions()


@dataclass(frozen=True, eq=False)
class Hand:
    points: Points  # in MediaPipe's order, in pixels
    depths: Field  # away from the camera, in pixels too
    presence: float  # the model's belief, from 0 to 1, that this is a hand at all
    right_odds: float  # its logit that this is a right hand

    @property
    def fingers(self) -> Points:
        """(finger, landmark), from the index finger and from the base."""
        return self.points[5:].reshape(4, 4)

    @property
    def side(self) -> Side:
        """If this is the back of the hand."""
        index, little = self.fingers[[INDEX, LITTLE], BASE] - self.points[WRIST]
        return Side.RIGHT if (little * index.conjugate()).imag > 0 else Side.LEFT

    @property
    def back_odds(self) -> float:
        """A right hand's back has the outline of a left hand's palm."""
        return self.right_odds if self.side is Side.RIGHT else -self.right_odds

    @cached_property
    def breadth(self) -> float:
        return float(abs(self.fingers[LITTLE, BASE] - self.fingers[INDEX, BASE])) + 1e-6

    @cached_property
    def lengths(self) -> Field:
        """Of the fingers, each as a length of the mean finger. A folded one comes out short."""
        return np.asarray(np.abs(np.diff(self.fingers)).sum(axis=1) / PROPORTIONS.lengths)

    @property
    def bends(self) -> Field:
        """For each finger, the degrees by which a phalanx leaves its line in the picture."""
        phalanges = np.diff(self.fingers)
        turns = np.angle(phalanges * phalanges.sum(axis=1, keepdims=True).conj(), deg=True)
        return np.asarray(np.abs(turns).max(axis=1))

    @cached_property
    def size(self) -> float:
        """In pixels: the geometric mean of its breadth and its fingers' length."""
        return self.breadth * math.sqrt(self.slenderness)

    @cached_property
    def slenderness(self) -> float:
        """Its fingers' length over its breadth. The shortest may be folded, and is left out."""
        return float(np.sort(self.lengths)[1:].mean()) / self.breadth

    @cached_property
    def tilt(self) -> float:
        """In degrees, between the camera's axis and the normal of the fingers' plane."""
        points = self.points[5:] - self.points[5:].mean()
        ground = np.column_stack([points.real, points.imag])
        slopes = np.linalg.lstsq(ground, self.depths[5:] - self.depths[5:].mean())[0]
        return math.degrees(math.atan(math.hypot(*slopes)))

    @cached_property
    def box(self) -> Axis:
        """Where the landmark model sees this hand best."""
        across = 1j * cmath.rect(
            1, cmath.phase(self.fingers[:LITTLE, BASE] @ (0.25, 0.5, 0.25) - self.points[WRIST])
        )
        upright = self.points[PALM_LANDMARKS] / across
        low = complex(upright.real.min(), upright.imag.min())
        extent = complex(upright.real.max(), upright.imag.max()) - low
        centre = low + extent / 2 - 1j * PROPORTIONS.box_shift * extent.imag
        side = max(extent.real, extent.imag, 1) * PROPORTIONS.box_per_palm
        return Axis(centre * across, side * across)

    def axis(self, finger: int, landmark: int = MAJOR) -> Axis:
        """From that landmark towards the hand, with the width that such a finger usually has."""
        heading = self._headings[finger]
        width = max(PROPORTIONS.widths[finger] * self.size, 1)
        return Axis(complex(self.fingers[finger, landmark]), cmath.rect(width, heading))

    @cached_property
    def _headings(self) -> list[float]:
        return [cmath.phase(each) for each in self.fingers @ (1, 1, -1, -1)]

    def enlarged(self, factor: float) -> Self:
        corner = 0.5 + 0.5j
        points = (self.points + corner) * factor - corner
        return replace(self, points=points, depths=self.depths * factor)
