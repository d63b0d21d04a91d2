"""Tells fingers from a plain ground, with no fixed idea of the colour of skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.colour import OPPONENTS, REDNESS, colour_logs
from knuckleid.recognition.capture.images import Pixels


@dataclass(frozen=True)
class Ground:
    """A room is full of shapes that pass for a finger, so only a plain ground is searched."""

    survey_stride: int = 4  # every fourth pixel is plenty for a median
    redness_of_skin: tuple[float, float] = (-0.4, 0.6)  # beyond lie sleeves and nail polish
    level: float = 0.4  # of the skin map
    margin: int = 15  # pixels around the skin, where its edge and its shadow lie
    band: tuple[float, float] = (1, 3)  # pixels; detail finer than this is the sensor's noise
    most_detail: float = 0.01  # in log brightness; paper and cloth have up to 0.008


GROUND = Ground()


def skin_maps(overview: Pixels) -> list[Field]:
    """Guesses at where the fingers are: about 0 on the ground and 1 on skin."""
    logs = colour_logs(overview)
    # For where a deep shadow or a dark nail stands out more than the skin does.
    redness = np.clip(cv2.transform(logs, REDNESS), *GROUND.redness_of_skin)
    return [_two_levels(_distance_from_rim(logs)), _two_levels(redness)]


def _distance_from_rim(logs: Field) -> Field:
    rim = np.concatenate([logs[0], logs[-1], logs[:, 0], logs[:, -1]])[:: GROUND.survey_stride]
    redness = rim @ REDNESS[0]
    # In a close-up, skin can take up most of the rim. It is then the redder part.
    ground = np.median(rim[redness <= np.median(redness) + 1e-3], axis=0)
    offsets = cv2.transform(logs, np.column_stack([OPPONENTS, -OPPONENTS @ ground]))
    return np.sqrt(cv2.transform(offsets * offsets, np.ones((1, 3))))


def is_on_plain_ground(overview: Pixels, skin: Field) -> bool:
    margin = np.ones((GROUND.margin, GROUND.margin), np.uint8)
    is_ground = cv2.dilate(skin, margin) < GROUND.level
    green = colour_logs(overview)[..., 1]
    fine, coarse = (cv2.GaussianBlur(green, (0, 0), sigma) for sigma in GROUND.band)
    return bool(is_ground.any() and np.abs(fine - coarse)[is_ground].mean() < GROUND.most_detail)


def _two_levels(values: Field) -> Field:
    """Rescale so that the low class of values lies around 0 and the high class around 1."""
    survey = np.sort(values[:: GROUND.survey_stride, :: GROUND.survey_stride], axis=None)
    # Capped, so that a small and vivid thing does not become a class of its own.
    cap = max(survey[int(0.93 * survey.size)], (survey[0] + survey[int(0.99 * survey.size)]) / 2)
    levels = np.interp(survey, (survey[0], cap), (0, 255)).astype(np.uint8)
    high_count = np.count_nonzero(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1])
    low, high = survey[(survey.size - high_count) // 2], survey[-1 - high_count // 2]
    return np.asarray((values - low) / max(high - low, 0.05), np.float32)
