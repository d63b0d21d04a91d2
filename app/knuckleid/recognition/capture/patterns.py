"""Tells regular patterns from creases. Rings and ribs match many others of their kind."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.capture.quality import measured_logs


@dataclass(frozen=True)
class Patterns:
    """Creases branch, cross and end. A pattern's lines run side by side, however they bend."""

    band: tuple[float, float] = (0.7, 3)  # pixels: the size of creases
    levelling: float = 5  # so that a faint part counts as much as a bold one
    faintest: float = 0.008  # but not a part that is all noise
    neighbourhood: float = 2  # about one line
    most_coherence: float = 0.82  # skin has up to 0.81, and patterns that pass the gate over 0.83


PATTERNS = Patterns()


def coherence(crop: Crop) -> float:
    """1 if the lines near each point are parallel, and 0 if they run every way."""
    logs = measured_logs(crop)
    fine, coarse = (cv2.GaussianBlur(logs, (0, 0), sigma) for sigma in PATTERNS.band)
    lines = fine - coarse
    lines /= np.sqrt(cv2.GaussianBlur(lines**2, (0, 0), PATTERNS.levelling)) + PATTERNS.faintest
    x, y = cv2.Sobel(lines, -1, 1, 0), cv2.Sobel(lines, -1, 0, 1)
    xx, yy, xy = (
        cv2.GaussianBlur(p, (0, 0), PATTERNS.neighbourhood) for p in (x * x, y * y, x * y)
    )
    return float(np.hypot(xx - yy, 2 * xy).sum() / ((xx + yy).sum() + 1e-9))


def is_regular(crop: Crop) -> bool:
    return coherence(crop) > PATTERNS.most_coherence
