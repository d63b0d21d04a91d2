"""The outline of the hand, and the places on it that may be fingertips."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.finder.axis import Axis, Points

SKIN_LEVEL = 0.4  # under a half, as nails are paler than skin
MAX_PIECES = 4  # a ring can cut a finger off from the rest
MIN_PIECE_SHARE = 0.02
POINTS_PER_WIDTH = 10
MIN_TIP_TURN = 0.45  # radians; little of a fingertip's curve shows when its neighbours touch it
MAX_TIPS = 12


@dataclass(frozen=True)
class Silhouette:
    outlines: tuple[Points, ...]
    radius: float  # of the largest circle inside: half the breadth of the hand, or of a lone finger
    mask: Field  # 1 inside the outlines
    sides_touched: int  # how many of the picture's four edges it reaches

    @classmethod
    def of(cls, skin: Field) -> "Silhouette":
        mask = (skin > SKIN_LEVEL).astype(np.uint8)
        contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
        largest = sorted(contours, key=cv2.contourArea, reverse=True)[:MAX_PIECES]
        least_area = MIN_PIECE_SHARE * max(map(cv2.contourArea, largest), default=0)
        pieces = [piece for piece in largest if cv2.contourArea(piece) > least_area]
        filled = cv2.drawContours(np.zeros_like(mask), pieces, -1, (1,), cv2.FILLED)
        depth = cv2.distanceTransform(filled, cv2.DIST_L2, cv2.DIST_MASK_3)
        return cls(
            outlines=tuple(piece[:, 0, 0] + 1j * piece[:, 0, 1] for piece in pieces),
            radius=min(float(depth.max()), min(mask.shape)),
            mask=filled,
            sides_touched=sum(
                bool(side.any()) for side in (filled[0], filled[-1], filled[:, 0], filled[:, -1])
            ),
        )

    def tips(self, width: float) -> list[Axis]:
        """The sharpest outward bends for fingers of about that width, each pointing inwards."""
        bends = [bend for outline in self.outlines for bend in _bends(outline, width)]
        bends.sort(key=lambda bend: bend[0], reverse=True)
        return [axis for _, axis in bends[:MAX_TIPS]]


def _bends(outline: Points, width: float) -> list[tuple[float, Axis]]:
    travelled = np.abs(np.diff(outline, prepend=outline[0])).cumsum()
    stations = np.arange(0, travelled[-1], width / POINTS_PER_WIDTH)
    points = gaussian_filter1d(np.interp(stations, travelled, outline), 2, mode="wrap")
    reach = POINTS_PER_WIDTH // 2
    behind, ahead = np.roll(points, reach) - points, np.roll(points, -reach) - points
    turn = gaussian_filter1d(np.angle(-behind * ahead.conj()), 1.5, mode="wrap")
    is_peak = (turn > MIN_TIP_TURN) & (turn > np.roll(turn, 1)) & (turn >= np.roll(turn, -1))
    inwards = width * np.exp(1j * np.angle(np.sign(behind) + np.sign(ahead)))
    return [(turn[i], Axis(points[i], inwards[i])) for i in np.flatnonzero(is_peak)]
