"""Tells nails from finger pads."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels, to_grey


@dataclass(frozen=True)
class Nails:
    """A nail's rim is detail that a pad lacks. Lengths are in finger widths from the tip."""

    along: tuple[float, float] = (0.25, 1.15)
    breadth: float = 0.55
    density: int = 24
    even_detail: float = 0.017  # pads have about 0.009, and nails 0.03
    weight: float = 3  # logits for each factor of e in detail


NAILS = Nails()


def nail_odds(photo: Pixels, tips: Iterable[Axis]) -> float:
    """A logit that these fingertips show nails."""
    detail = median(_detail_at(photo, tip) for tip in tips)
    return NAILS.weight * math.log(detail / NAILS.even_detail + 1e-6)


def _detail_at(photo: Pixels, tip: Axis) -> float:
    strip = tip.strip(photo, NAILS.along, NAILS.breadth, NAILS.density, border=cv2.BORDER_REPLICATE)
    logs = np.log(to_grey(strip) + np.float32(2))
    detail = cv2.GaussianBlur(logs, (0, 0), 0.8) - cv2.GaussianBlur(logs, (0, 0), 2.5)
    # Less what runs along the finger: that is the shading of its round sides.
    return float(np.abs(detail - detail.mean(axis=1, keepdims=True)).mean())
