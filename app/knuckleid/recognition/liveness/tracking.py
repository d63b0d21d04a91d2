"""Follows one hand from frame to frame."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np

from knuckleid.recognition.capture.images import Picture, read_picture
from knuckleid.recognition.capture.joint import crease_depths
from knuckleid.recognition.capture.landmarks.borders import site_near
from knuckleid.recognition.capture.landmarks.boxes import LOOKS
from knuckleid.recognition.capture.landmarks.finding import find_hand, hand_in
from knuckleid.recognition.capture.landmarks.hand import INDEX, LITTLE, MIDDLE, MINOR, TIP, Hand
from knuckleid.recognition.capture.landmarks.knuckles import knuckles_of_hand
from knuckleid.recognition.pipeline import Shot


@dataclass(frozen=True)
class Tracking:
    """Lengths are in finger widths."""

    glance: tuple[float, float] = (-0.6, 0.6)  # the creases by which frames are ranked
    glance_breadth: float = 0.6
    glance_density: int = 40
    phalanx: tuple[int, int] = (2, 10)  # among the places where borders are found: the middle one


TRACKING = Tracking()


class Frame:
    """One frame with a hand in it. Its knuckles are cut only if they are needed."""

    def __init__(self, picture: Picture, hand: Hand) -> None:
        self._content, self.hand = picture.content, hand
        self._picture: Picture | None = picture
        tips = hand.fingers[[INDEX, LITTLE], TIP]
        self.spread = math.log(abs(tips[0] - tips[1]) / hand.breadth + 1e-3)
        strip = hand.axis(MIDDLE).strip(
            picture.pixels, TRACKING.glance, TRACKING.glance_breadth, TRACKING.glance_density
        )
        self.sharpness = float(crease_depths(strip).mean())

    def drop_pixels(self) -> None:
        """They can be decoded again, and take thirty times the memory of the file."""
        self._picture = None

    @property
    def picture(self) -> Picture:
        self._picture = self._picture or read_picture(self._content)
        return self._picture

    @cached_property
    def shot(self) -> Shot:
        return Shot.of(0, knuckles_of_hand(self.picture, self.hand))

    @cached_property
    def opening(self) -> float:
        """The log of the span of the fingers over their widths.

        A tilt or a curl of a sheet changes its `spread`, but the widths change along with the span.
        """
        axes = [self.hand.axis(finger) for finger in range(4)]
        widths = [
            site_near(self.picture.pixels, a).widths[slice(*TRACKING.phalanx)].mean() for a in axes
        ]
        span = np.diff(self.hand.fingers[[INDEX, LITTLE], MINOR])[0]
        across = (span / np.sign(sum(axis.step for axis in axes))).imag
        return math.log(abs(across) / sum(widths) + 1e-3)


class Tracker:
    def __init__(self) -> None:
        self._last: Hand | None = None
        # An empty frame costs one look: the best one every second time, and the others in turn.
        self._looks = cycle([look for other in LOOKS[1:] for look in (LOOKS[0], other)])

    def follow(self, content: bytes) -> Frame | None:
        picture = read_picture(content)
        if self._last is None:
            hand = find_hand(picture.pixels, [next(self._looks)])
        else:
            hand = hand_in(picture.pixels, self._last.box) or find_hand(picture.pixels)
        self._last = hand
        return Frame(picture, hand) if hand else None
