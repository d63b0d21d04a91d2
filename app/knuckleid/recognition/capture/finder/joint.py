"""Finds the major knuckle along a finger: the most creased skin near where anatomy puts it."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.finder.fingers import Finger
from knuckleid.recognition.capture.images import Pixels

# All lengths are in finger widths, and places are counted from the tip.
SEARCHED, SEARCHED_BREADTH = (0.4, 5.4), 0.6
DENSITY = 40
USUAL_PLACE, LIKELY_PLACES = 3.0, (2, 3.8)
USUAL_SHARE = 0.66  # of the length from the tip to the web
WEB_WEIGHT = 0.55  # not more, because a trace can overshoot the web or stop at a ring
PLACE_SPREAD = 0.6  # the minor knuckle, creased too, lies about 1.5 nearer to the tip
CREASE_BAND = 1.1, 3.6  # pixels at that density
KNUCKLE_SPREAD = 0.3
SETTLING_REACH = 0.35
PALE_SHARE, HUE_NOISE = 0.45, 0.04
GLINT = 0.7  # twice as bright as the skin
RING_SHARE = 0.2  # this much of the finger's breadth in a foreign colour is no freckle
RING_MARGIN = 0.15  # for the ring's shadow


class Joint(NamedTuple):
    place: float
    bare_before: float  # how far skin reaches from there, up to a nail, a ring or the photo's edge
    bare_after: float


def find_joint(photo: Pixels, finger: Finger) -> Joint:
    strip = np.atleast_3d(finger.axis.strip(photo, SEARCHED, SEARCHED_BREADTH, DENSITY))
    logs = np.log(strip + np.float32(10))
    along = SEARCHED[0] + (np.arange(strip.shape[1]) + 0.5) / DENSITY
    is_ring, is_out_of_view = _rings(logs, along < finger.length), ~strip.any(axis=(0, 2))
    is_covered = maximum_filter1d(is_ring | is_out_of_view, round(2 * RING_MARGIN * DENSITY))
    depths = _crease_depths(logs) * (~is_covered & (along < finger.length + KNUCKLE_SPREAD))
    creasing = gaussian_filter1d(depths, KNUCKLE_SPREAD * DENSITY, mode="constant")
    likeliest = along[np.argmax(creasing * _expectation(finger, along))]
    # The expectation changes with the pose. The creases do not, so they have the last word.
    place = along[np.argmax(creasing * (np.abs(along - likeliest) < SETTLING_REACH))]
    covered = along[is_covered] - place
    before, after = -covered[covered <= 0], covered[covered >= 0]
    return Joint(place, before.min(initial=np.inf), after.min(initial=np.inf))


def _expectation(finger: Finger, along: Field) -> Field:
    if finger.has_tip:
        blend = WEB_WEIGHT * USUAL_SHARE * finger.length + (1 - WEB_WEIGHT) * USUAL_PLACE
        place, spread = np.clip(blend, *LIKELY_PLACES), PLACE_SPREAD
    else:
        place, spread = min(finger.length / 2, USUAL_PLACE), 2 * PLACE_SPREAD
    return np.asarray(np.exp(-0.5 * ((along - place) / spread) ** 2))


def _crease_depths(logs: Field) -> Field:
    """The depth of lines across the finger, at each place along it."""
    grey = logs.mean(axis=2)
    fine, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma, sigmaY=2) for sigma in CREASE_BAND)
    return np.asarray(np.sqrt(np.abs(fine - coarse)).mean(axis=0) ** 2)  # a spot counts for little


def _rings(logs: Field, is_finger: Field) -> Field:
    """The places where something glints, or lacks the redness of skin, as metal and stones do."""
    red, green = (cv2.blur(logs[..., index], (3, 3)) for index in (0, logs.shape[2] // 2))
    redness = red - green
    is_pale = redness < PALE_SHARE * np.median(redness[::4, is_finger]) - HUE_NOISE
    is_glint = green > np.median(green[::4, is_finger]) + GLINT
    return np.asarray((is_pale | is_glint).mean(axis=0) > RING_SHARE)
