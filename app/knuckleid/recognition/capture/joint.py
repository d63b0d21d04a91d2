"""Finds the major knuckle along a finger: the most creased skin near where it is expected."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels, to_grey
from knuckleid.recognition.capture.rings import covered_columns


@dataclass(frozen=True)
class Joints:
    """Lengths are in finger widths, along the finger and towards the hand."""

    reach: float = 3  # times the spread: how far from the expected place the search goes
    breadth: float = 0.6  # clear of the finger's shaded sides
    density: int = 40
    crease_band: tuple[float, float] = (1.1, 3.6)  # pixels at that density
    knuckle_spread: float = 0.3  # half the length of a knuckle's creases
    settling: float = 0.2  # how far the creases alone may move the joint
    nearest_ring: float = 0.45  # rings sit behind the knuckle; a glint on it is only its sheen


JOINTS = Joints()


@dataclass(frozen=True)
class Joint:
    place: float
    bare: tuple[float, float]  # how far skin reaches from there, up to a ring or the photo's edge


def find_joint(photo: Pixels, axis: Axis, expected: float, spread: float) -> Joint:
    start, end = expected - JOINTS.reach * spread, expected + JOINTS.reach * spread
    strip = axis.strip(photo, (start, end), JOINTS.breadth, JOINTS.density)
    along = start + (np.arange(strip.shape[1]) + 0.5) / JOINTS.density
    is_covered = covered_columns(strip, JOINTS.density, along > expected + JOINTS.nearest_ring)
    depths = (crease_depths(strip) * ~is_covered)[None]
    sigma = JOINTS.knuckle_spread * JOINTS.density
    creasing = cv2.GaussianBlur(depths, (0, 1), sigma, borderType=cv2.BORDER_CONSTANT)[0]
    likeliest = along[np.argmax(creasing * np.exp(-0.5 * ((along - expected) / spread) ** 2))]
    # The expectation changes with the pose. The creases do not, so they have the last word.
    place = float(along[np.argmax(creasing * (np.abs(along - likeliest) < JOINTS.settling))])
    covered = along[is_covered] - place
    before, after = covered[covered <= 0], covered[covered >= 0]
    return Joint(place, (before.max(initial=-np.inf), after.min(initial=np.inf)))


def crease_depths(strip: Pixels) -> Field:
    """The depth of lines across the finger, at each place along it."""
    logs = np.log(to_grey(strip) + np.float32(10))
    fine, coarse = (cv2.GaussianBlur(logs, (0, 0), sigma, sigmaY=2) for sigma in JOINTS.crease_band)
    return np.asarray(np.sqrt(np.abs(fine - coarse)).mean(axis=0) ** 2)  # a spot counts for little
