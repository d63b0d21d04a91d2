"""Follows one hand from frame to frame."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from knuckleid.anatomy import Side
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Picture, Pixels, read_picture, to_grey
from knuckleid.recognition.capture.joint import crease_depths
from knuckleid.recognition.capture.landmarks.borders import borders_near
from knuckleid.recognition.capture.landmarks.boxes import LOOKS, Look
from knuckleid.recognition.capture.landmarks.finding import find_hand, hand_in
from knuckleid.recognition.capture.landmarks.hand import INDEX, LITTLE, MIDDLE, MINOR, TIP, Hand
from knuckleid.recognition.capture.landmarks.knuckles import knuckles_of_hand
from knuckleid.recognition.liveness.readings import SPREADS, Reading
from knuckleid.recognition.pipeline import Shot


@dataclass(frozen=True)
class Tracking:
    """Lengths are in finger widths."""

    glance: tuple[float, float] = (-0.6, 0.6)  # the creases by which frames are ranked
    glance_breadth: float = 0.6
    glance_density: int = 40
    least_gap: float = 0.5  # between the middles of two fingers; those that touch have 0.8
    scene: tuple[int, int] = (32, 18)  # cells, each far smaller than a hand
    change: int = 10  # grey levels in any cell; a sensor's noise gives about 2
    phalanx: tuple[int, int] = (2, 10)  # among the places where borders are found: the middle one


TRACKING = Tracking()


class TrackedFrame:
    """One frame with a hand in it. Its knuckles are cut only if they are needed."""

    def __init__(self, picture: Picture, hand: Hand) -> None:
        self._content, self.hand = picture.content, hand
        self._picture: Picture | None = picture
        self.spread = _spread(hand)
        self.opening = _opening(picture.pixels, hand)
        strip = hand.axis(MIDDLE).strip(
            picture.pixels, TRACKING.glance, TRACKING.glance_breadth, TRACKING.glance_density
        )
        self.sharpness = float(crease_depths(strip).mean())

    def reading(self, at: float) -> Reading:
        return Reading(at, self.spread, self.opening, math.log(self.hand.slenderness))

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


def _has_merged_fingers(hand: Hand) -> bool:
    """Whether the landmarks have put two fingers on one, or out of their order."""
    axes = [hand.axis(finger, MINOR) for finger in range(4)]
    gaps = [one.place_of(other.origin).imag for one, other in pairwise(axes)]
    return min(-gap if hand.side is Side.RIGHT else gap for gap in gaps) < TRACKING.least_gap


def _spread(hand: Hand) -> float:
    span = hand.fingers[LITTLE, TIP] - hand.fingers[INDEX, TIP]
    return math.log(abs(span) / hand.breadth + 1e-3)


def _opening(pixels: Pixels, hand: Hand) -> float:
    axes, places = [hand.axis(finger) for finger in range(4)], slice(*TRACKING.phalanx)
    widths = sum(axis.width * borders_near(pixels, axis)[1][places].mean() for axis in axes)
    span = hand.fingers[LITTLE, MINOR] - hand.fingers[INDEX, MINOR]
    across = (span / np.sign(sum(axis.step for axis in axes))).imag
    return math.log(abs(across) / widths + 1e-3)


class Tracker:
    def __init__(self) -> None:
        self._last: Hand | None = None
        self._scene: Field | None = None  # as it was when it last changed with no hand in it
        self._looks_left: list[Look] = []
        self._frames = 0

    def follow(self, content: bytes) -> TrackedFrame | None:
        picture = read_picture(content)
        if self._last is None:
            hand = find_hand(picture.pixels, self._next_looks(picture.pixels))
        else:
            hand = hand_in(picture.pixels, self._last.box) or find_hand(picture.pixels)
            if hand and abs(_spread(hand) - _spread(self._last)) > SPREADS.moved:
                # The last box may cut a finger off, which would look like a pose in between.
                hand = hand_in(picture.pixels, hand.box)
        if hand and _has_merged_fingers(hand):  # their span would be read as a move
            hand = None
        self._last, self._scene = hand, None if hand else self._scene
        return TrackedFrame(picture, hand) if hand else None

    def _next_looks(self, pixels: Pixels) -> list[Look]:
        """An empty frame costs one look, and none once an unchanged scene has had them all.

        While the scene changes, every second look is the best one.
        """
        stride = max(1, len(pixels) // (4 * TRACKING.scene[1]))
        small = to_grey(np.ascontiguousarray(pixels[::stride, ::stride]))
        scene = cv2.resize(small, TRACKING.scene, interpolation=cv2.INTER_AREA)
        self._frames += 1
        if self._scene is None or cv2.absdiff(scene, self._scene).max() > TRACKING.change:
            self._scene, self._looks_left = scene, list(LOOKS)
            if self._frames % 2 == 0:
                return [LOOKS[1 + self._frames // 2 % (len(LOOKS) - 1)]]
        return [self._looks_left.pop(0)] if self._looks_left else []
