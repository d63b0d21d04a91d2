"""Tells the hand from a plain background, with no fixed idea of the colour of skin."""

from collections.abc import Iterator

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Pixels

# Shadows shift logarithms without changing their differences. The 20 quietens dark noise.
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 20)
# Red against green, green against blue, and brightness, which shadows make the least reliable.
OPPONENTS = np.array([[1.3, -1.3, 0], [0, 1.3, -1.3], [0.15, 0.15, 0.15]], np.float32)
REDNESS = np.array([[1, -0.5, -0.5]], np.float32)
REDNESS_OF_SKIN = (-0.4, 0.6)  # beyond this lie only sleeves, nail polish and backgrounds
SURVEY_STRIDE = 4  # every fourth pixel is plenty for a median


def skin_maps(overview: Pixels) -> Iterator[Field]:
    """Guesses at where the hand is, the likelier first: 0 on the background and 1 on skin."""
    colour = overview if overview.ndim == 3 else cv2.cvtColor(overview, cv2.COLOR_GRAY2RGB)
    logs = cv2.LUT(colour, LOG_LEVELS)
    yield _two_levels(_distance_from_background(logs))
    # Where deep shadow, a dark sleeve or black corners stand out more than the hand does.
    yield _two_levels(np.clip(cv2.transform(logs, REDNESS), *REDNESS_OF_SKIN))


def _distance_from_background(logs: Field) -> Field:
    rim = np.concatenate([logs[0], logs[-1], logs[:, 0], logs[:, -1]])[::SURVEY_STRIDE]
    redness = rim @ REDNESS[0]
    # In a close-up, skin can take up most of the rim. It is then the redder part.
    background = np.median(rim[redness <= np.median(redness) + 1e-3], axis=0)
    offsets = cv2.transform(logs, np.column_stack([OPPONENTS, -OPPONENTS @ background]))
    return np.sqrt(cv2.transform(offsets * offsets, np.ones((1, 3))))


def _two_levels(values: Field) -> Field:
    """Rescale so that the low class of values lies around 0 and the high class around 1."""
    survey = np.sort(values[::SURVEY_STRIDE, ::SURVEY_STRIDE], axis=None)
    # Capped, so that a small and vivid thing does not become a class of its own.
    cap = max(survey[int(0.93 * survey.size)], (survey[0] + survey[int(0.99 * survey.size)]) / 2)
    levels = np.interp(survey, (survey[0], cap), (0, 255)).astype(np.uint8)
    high_count = np.count_nonzero(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1])
    low, high = survey[(survey.size - high_count) // 2], survey[-1 - high_count // 2]
    return np.asarray((values - low) / max(high - low, 0.05), np.float32)
