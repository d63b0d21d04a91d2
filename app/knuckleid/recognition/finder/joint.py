"""Finds the major knuckle along a finger: the most creased skin near where anatomy puts it."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from knuckleid.recognition.finder.axis import Axis
from knuckleid.recognition.images import Field, Pixels

# All lengths are in finger widths from the tip.
SEARCHED, SEARCHED_BREADTH = (1.0, 5.2), 0.6
DENSITY = 40
USUAL_PLACE = 3.0
USUAL_SHARE = 0.66  # of the length from the tip to the web
PLACE_SPREAD = 0.6  # the minor knuckle, creased too, lies about 1.5 nearer to the tip
KNUCKLE_SPREAD = 0.25
SETTLING_REACH = 0.35


def find_joint(pixels: Pixels, finger: Axis, length: float) -> float:
    """How far along the finger the middle of its major knuckle is."""
    strip = np.atleast_3d(finger.strip(pixels, SEARCHED, SEARCHED_BREADTH, DENSITY))
    logs = np.log(strip + np.float32(10))
    along = SEARCHED[0] + (np.arange(strip.shape[1]) + 0.5) / DENSITY
    creasing = gaussian_filter1d(_creasing(logs) * _bareness(logs), KNUCKLE_SPREAD * DENSITY)
    expected = np.clip(0.7 * USUAL_SHARE * length + 0.3 * USUAL_PLACE, 2, 3.8)
    likeliest = along[np.argmax(creasing * np.exp(-0.5 * ((along - expected) / PLACE_SPREAD) ** 2))]
    # The expectation changes with the pose. The creases do not, so they have the last word.
    return float(along[np.argmax(creasing * (np.abs(along - likeliest) < SETTLING_REACH))])


def _creasing(logs: Field) -> Field:
    """The depth of lines across the finger, at each place along it."""
    grey = logs.mean(axis=2)
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma, sigmaY=2) for sigma in (0.8, 2.5))
    depth = np.sqrt(np.abs(fine - coarse)).mean(axis=0) ** 2  # roots: one spot counts for little
    return np.asarray(np.minimum(depth, 4 * np.median(depth)), np.float32)


def _bareness(logs: Field) -> Field:
    """Near 1 on skin, and near 0 at a ring, which has another hue or shines."""
    hue, brightness = (logs[..., 0] - logs[..., -1]).mean(axis=0), logs.mean(axis=(0, 2))
    off_hue, shine = np.abs(hue - np.median(hue)), np.maximum(brightness - np.median(brightness), 0)
    strangeness = maximum_filter1d(off_hue / 0.25 + shine / 0.4, DENSITY // 4)
    return np.asarray(1 / (1 + strangeness**4), np.float32)
