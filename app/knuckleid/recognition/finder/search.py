"""A photo to the places of its knuckles."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.finder.axis import Axis
from knuckleid.recognition.finder.fingers import Finger
from knuckleid.recognition.finder.hand import find_hand
from knuckleid.recognition.finder.joint import find_joint
from knuckleid.recognition.images import Crop, Pixels, to_grey

# In finger widths. Any broader and the finger's outline, alike in everyone, gets into the crop.
CROP_LENGTH, CROP_BREADTH = 1.2, 0.72
CROP_SIZE = (160, 96)


@dataclass(frozen=True)
class Site:
    """Where one knuckle is."""

    axis: Axis  # from its middle

    @property
    def corners(self) -> list[complex]:
        """Those of the crop, clockwise from its top left."""
        return [
            self.axis.point(along * CROP_LENGTH / 2, across * CROP_BREADTH / 2)
            for along, across in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]

    def cut_from(self, photo: Pixels) -> Crop:
        along = (-CROP_LENGTH / 2, CROP_LENGTH / 2)
        # A warp only samples, so shrinking is left to a resize, which averages.
        density = CROP_SIZE[0] / CROP_LENGTH
        density *= math.ceil(self.axis.width / density)
        strip = self.axis.strip(photo, along, CROP_BREADTH, density, cv2.INTER_CUBIC)
        crop = cv2.resize(to_grey(strip), CROP_SIZE, interpolation=cv2.INTER_AREA)
        return np.asarray(crop, np.uint8)


@dataclass(frozen=True)
class Search:
    sites: list[Site]
    breadth: float  # of the thing in front of the background, in pixels; 0 if there is none
    sides_touched: int  # how many of the photo's edges that thing reaches


def find_knuckles(photo: Pixels, overview: Pixels) -> Search:
    """`overview` is the photo shrunk by a whole factor. Outlines need no more than that."""
    factor = len(photo) // len(overview)
    hand = find_hand(overview)
    sites = [_site_on(finger, photo, factor) for finger in hand.fingers]
    return Search(sites, 2 * hand.silhouette.radius * factor, hand.silhouette.sides_touched)


def _site_on(finger: Finger, photo: Pixels, factor: int) -> Site:
    along = find_joint(photo, finger.axis.enlarged(factor), finger.length)
    return Site(finger.axis_at(along).enlarged(factor))
