"""Cuts a knuckle out of a photo, at a direction and scale that its finger sets."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.finder.axis import Axis
from knuckleid.recognition.capture.finder.fingers import Finger
from knuckleid.recognition.capture.finder.joint import Joint, find_joint
from knuckleid.recognition.capture.images import Crop, Pixels, painted_over, resize, to_grey

# In finger widths. The skin around the creases counts: it outlasts a blur that wipes them out.
CROP_LENGTH, CROP_BREADTH = 2.2, 0.88
CORE_LENGTH, CORE_BREADTH = 1.2, 0.72  # the creases themselves, which must be in view
DENSITY = 100  # pixels to a finger width
SKIN_BREADTH = 0.92  # of the finger's breadth at each place; the rest is its outline
FADE = 0.06


@dataclass(frozen=True)
class Site:
    """Where one knuckle is."""

    finger: Finger
    joint: Joint
    axis: Axis  # from the knuckle's middle

    @classmethod
    def on(cls, finger: Finger, photo: Pixels) -> "Site":
        joint = find_joint(photo, finger)
        return cls(finger, joint, finger.axis_at(joint.place))

    def cut_from(self, photo: Pixels) -> Crop:
        """Skin only. Outlines and rings look alike on everyone, so they are painted over."""
        # A warp only samples, so shrinking is left to a resize, which averages.
        excess = math.ceil(self.axis.width / DENSITY)
        along = (-CROP_LENGTH / 2, CROP_LENGTH / 2)
        strip = self.axis.strip(photo, along, CROP_BREADTH, excess * DENSITY, cv2.INTER_CUBIC)
        grey = resize(to_grey(strip), 1 / excess).astype(np.float32)
        return np.asarray(cv2.convertScaleAbs(painted_over(grey, self._skin(*grey.shape))))

    def _skin(self, rows: int, columns: int) -> Field:
        along = (np.arange(columns) - (columns - 1) / 2) / DENSITY
        across = (np.arange(rows) - (rows - 1) / 2)[:, None] / DENSITY
        centres = (self.finger.centres - self.axis.origin) / self.axis.step
        middle = np.interp(along, centres.real, centres.imag)
        breadth = SKIN_BREADTH * np.interp(
            along, centres.real, self.finger.widths / self.axis.width
        )
        from_outline = breadth / 2 - np.abs(across - middle)
        from_ends = np.minimum(along + self.joint.bare_before, self.joint.bare_after - along)
        return np.asarray((np.minimum(from_outline, from_ends) / FADE).clip(0, 1), np.float32)


def core_of(crop: Crop) -> Crop:
    top = round((CROP_BREADTH - CORE_BREADTH) * DENSITY / 2)
    left = round((CROP_LENGTH - CORE_LENGTH) * DENSITY / 2)
    return crop[top:-top, left:-left]
