"""Colour in a form that light and shadow change little."""

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field

# Shadows shift logarithms without changing their differences. The 20 quietens dark noise.
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 20)
# Red against green, green against blue, and brightness, which shadows make the least reliable.
OPPONENTS = np.array([[1.3, -1.3, 0], [0, 1.3, -1.3], [0.15, 0.15, 0.15]], np.float32)
REDNESS = np.array([[1, -0.5, -0.5]], np.float32)


def colour_logs(pixels: Field) -> Field:
    """Red, green and blue, also for a grey picture."""
    colour = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    return cv2.LUT(colour, LOG_LEVELS)


def opponent_logs(pixels: Field) -> Field:
    return cv2.transform(colour_logs(pixels), OPPONENTS)
