"""Finds the stretches of a finger where no skin is in view."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.capture.images import Pixels

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Jewellery:
    """Metal and stones glint, or lack the redness of skin. Colours are differences of logs."""

    paling: float = 0.65  # the share of the finger's own redness that metal lacks
    least_paling: float = 0.2  # the sheen of dark skin loses almost this much
    glint: float = 0.7  # twice as bright as the skin
    ring_share: float = 0.2  # this much of the finger's breadth in a foreign colour is no freckle
    margin: float = 0.15  # finger widths, for the ring's shadow


JEWELLERY = Jewellery()


def covered_columns(strip: Pixels, density: float, may_be_ring: Flags) -> Flags:
    """Where a strip along the middle of a finger shows a ring, or lies outside the picture."""
    layers = np.atleast_3d(strip)
    red, green = (
        cv2.blur(np.log(layers[..., index] + np.float32(10)), (3, 3))
        for index in (0, layers.shape[2] // 2)
    )
    redness = red - green
    usual_redness, usual_green = (_median(each[::4]) for each in (redness, green))
    paling = max(JEWELLERY.paling * usual_redness, JEWELLERY.least_paling)
    is_pale = redness < usual_redness - paling
    is_foreign = is_pale | (green > usual_green + JEWELLERY.glint)
    is_ring = may_be_ring & (is_foreign.mean(axis=0) > JEWELLERY.ring_share)
    is_covered = is_ring | ~layers.any(axis=(0, 2))
    reach = np.ones((1, round(2 * JEWELLERY.margin * density)), np.uint8)
    return np.asarray(cv2.dilate(is_covered.view(np.uint8)[None], reach)[0] > 0)


def _median(values: NDArray[np.generic]) -> float:
    """`numpy.median` takes ten times as long on so few values."""
    return float(np.sort(values, axis=None)[values.size // 2])
