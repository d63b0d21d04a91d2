"""The outline of the hand, and the places on it that may be fingertips."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis, Points


@dataclass(frozen=True)
class Outlining:
    """What counts as a piece of the outline, and as a tip on it."""

    skin_level: float = 0.4  # under a half, as nails are paler than skin
    max_pieces: int = 4  # fingers that enter the picture apart, or one that a ring cuts in two
    min_piece_share: float = 0.02  # of the largest; a smaller piece is a speck
    points_per_width: int = 10
    # radians; little of a fingertip's curve shows when its neighbours touch it
    min_tip_turn: float = 0.45
    max_tips: int = 12  # bounds the time on a ragged outline


OUTLINING = Outlining()


@dataclass(frozen=True)
class Silhouette:
    outlines: tuple[Points, ...]
    radius: float  # of the largest circle inside: half the breadth of the fingers that touch
    mask: Field  # 1 inside the outlines

    @classmethod
    def of(cls, skin: Field) -> "Silhouette":
        mask = (skin > OUTLINING.skin_level).astype(np.uint8)
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        largest = sorted(contours, key=cv2.contourArea, reverse=True)[: OUTLINING.max_pieces]
        least_area = OUTLINING.min_piece_share * max(map(cv2.contourArea, largest), default=0)
        pieces = [piece for piece in largest if cv2.contourArea(piece) > least_area]
        filled = cv2.drawContours(np.zeros_like(mask), pieces, -1, (1,), cv2.FILLED)
        depth = cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, cv2.DIST_MASK_3)
        return cls(
            outlines=tuple(piece[:, 0, 0] + 1j * piece[:, 0, 1] for piece in pieces),
            radius=float(depth.max()),
            mask=filled,
        )

    @property
    def sides_touched(self) -> int:
        """How many of the picture's four edges it reaches."""
        mask = self.mask
        return sum(bool(side.any()) for side in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))

    def tips(self, width: float) -> list[Axis]:
        """The sharpest outward bends for fingers of about that width, each pointing inwards."""
        bends = [bend for outline in self.outlines for bend in _bends(outline, width)]
        bends.sort(key=lambda bend: bend[0], reverse=True)
        return [axis for _, axis in bends[: OUTLINING.max_tips]]


def _bends(outline: Points, width: float) -> list[tuple[float, Axis]]:
    travelled = np.abs(np.diff(outline, prepend=outline[0])).cumsum()
    stations = np.arange(0, travelled[-1], width / OUTLINING.points_per_width)
    points = _smoothed(np.interp(stations, travelled, outline), 2)
    reach = OUTLINING.points_per_width // 2
    behind, ahead = np.roll(points, reach) - points, np.roll(points, -reach) - points
    turn = _smoothed(np.angle(-behind * ahead.conj()), 1.5)
    is_peak = (
        (turn > OUTLINING.min_tip_turn) & (turn > np.roll(turn, 1)) & (turn >= np.roll(turn, -1))
    )
    inwards = width * np.exp(1j * np.angle(np.sign(behind) + np.sign(ahead)))
    return [(turn[i], Axis(points[i], inwards[i])) for i in np.flatnonzero(is_peak)]


def _smoothed(ring: Field, sigma: float) -> Field:
    """Along a closed outline."""
    reach = round(4 * sigma)
    weights = cv2.getGaussianKernel(2 * reach + 1, sigma)[:, 0]
    return np.convolve(np.pad(ring, reach, mode="wrap"), weights, mode="valid")
