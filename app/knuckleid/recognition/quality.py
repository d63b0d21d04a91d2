"""Measures of a crop."""

from dataclasses import dataclass

from knuckleid.recognition.images import Crop


@dataclass(frozen=True)
class Quality:
    brightness: float
    contrast: float


def measure(crop: Crop) -> Quality:
    return Quality(float(crop.mean()) / 255, float(crop.std()) / 255)
