"""Telling from a few of a frame's pixels whether anything has moved, or anything has changed."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # BGR

_SAMPLE, _CELLS = (128, 96), (32, 24)  # a cell averages 16 pixels, which takes out the noise
_LEVELS = 12  # by which a cell must change
_SHARE = 0.01  # of the cells; a hand that is near enough to match covers a tenth


def sample(pixels: Pixels) -> Pixels:
    """A sparse grid of the frame's pixels. A live camera never gives the same one for long."""
    return np.asarray(cv2.resize(pixels, _SAMPLE, interpolation=cv2.INTER_NEAREST), np.uint8)


class MotionDetector:
    """Compares each frame with the last that showed motion, so that slow motion adds up."""

    def __init__(self) -> None:
        self._reference: NDArray[np.float32] | None = None

    def sees_motion(self, sampled: Pixels) -> bool:
        cells = cv2.resize(sampled, _CELLS, interpolation=cv2.INTER_AREA).astype(np.float32) + 1
        if self._reference is None:
            self._reference = cells
        # Clouds, flicker and automatic exposure change all cells by about the same factor.
        expected = self._reference * (cells.sum() / self._reference.sum())
        changed = (np.abs(cells - expected) > _LEVELS).any(axis=2)
        if has_moved := np.count_nonzero(changed) > _SHARE * changed.size:
            self._reference = cells
        return bool(has_moved)
