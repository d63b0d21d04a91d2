"""Tells regular patterns from creases. Rings and ribs match many others of their kind."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.capture.quality import measured_logs


@dataclass(frozen=True)
class Patterns:
    """Creases branch, cross and end. A pattern's lines run side by side, at one spacing."""

    band: tuple[float, float] = (0.7, 3)  # pixels: the size of creases
    levelling: float = 5  # so that a faint part counts as much as a bold one
    faintest: float = 0.008  # but not a part that is all noise
    neighbourhood: float = 2  # about one line
    purity_weight: float = (
        2 / 3
    )  # against coherence, which the deep folds of some sensors reach too
    most_regular: float = 0.845  # skin has up to 0.83, and patterns that pass the gate from 0.85


PATTERNS = Patterns()


def is_regular(crop: Crop) -> bool:
    logs = measured_logs(crop)
    lines = _blurred(logs, PATTERNS.band[0]) - _blurred(logs, PATTERNS.band[1])
    lines /= np.sqrt(_blurred(lines**2, PATTERNS.levelling)) + PATTERNS.faintest
    weight = PATTERNS.purity_weight
    return weight * _purity(lines) + (1 - weight) * _coherence(lines) > PATTERNS.most_regular


def _coherence(lines: Field) -> float:
    """1 if the lines near each point are parallel, and 0 if they run every way."""
    x, y = cv2.Sobel(lines, -1, 1, 0), cv2.Sobel(lines, -1, 0, 1)
    xx, yy, xy = (_blurred(each, PATTERNS.neighbourhood) for each in (x * x, y * y, x * y))
    return float(np.hypot(xx - yy, 2 * xy).sum() / ((xx + yy).sum() + 1e-9))


def _purity(lines: Field) -> float:
    """1 for a wave of one length near each point, which is a multiple of its own curvature."""
    wave = _blurred(lines, PATTERNS.band[0])
    bend = -cv2.Laplacian(wave, -1)
    both, first, second = (_blurred(p, PATTERNS.levelling) for p in (wave * bend, wave**2, bend**2))
    return float(both.sum() / (np.sqrt(first * second).sum() + 1e-9))


def _blurred(values: Field, sigma: float) -> Field:
    return cv2.GaussianBlur(values, (0, 0), sigma)
