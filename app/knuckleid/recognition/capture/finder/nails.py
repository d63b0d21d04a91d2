"""Tells the back of a hand from its palm, whose few straight creases are alike in everyone."""

from statistics import median

import cv2
import numpy as np

from knuckleid.recognition.capture.finder.fingers import Finger
from knuckleid.recognition.capture.images import Pixels, to_grey

NAIL, NAIL_BREADTH = (0.25, 1.15), 0.55  # in finger widths from the tip
DENSITY = 24
MIN_NAIL_DETAIL = 0.012  # two palms gave 0.008 and 0.010; the faintest nails, 0.015
MIN_WITNESSES = 3  # one pale nail can be as smooth as a pad


def is_palm(photo: Pixels, fingers: list[Finger]) -> bool:
    details = [_detail_at_tip(photo, finger) for finger in fingers if finger.has_tip]
    return len(details) >= MIN_WITNESSES and median(details) < MIN_NAIL_DETAIL


def _detail_at_tip(photo: Pixels, finger: Finger) -> float:
    strip = to_grey(finger.axis.strip(photo, NAIL, NAIL_BREADTH, DENSITY))
    logs = np.log(strip + np.float32(2))
    detail = cv2.GaussianBlur(logs, (0, 0), 0.8) - cv2.GaussianBlur(logs, (0, 0), 2.5)
    # Less what runs along the finger: that is the shading of its round sides.
    return float(np.abs(detail - detail.mean(axis=1, keepdims=True)).mean())
