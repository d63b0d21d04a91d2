"""Traces a finger from its tip, along the background or the seam that parts it from the next."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.finder.axis import Axis
from knuckleid.recognition.finder.borders import DENSITY, follow_borders
from knuckleid.recognition.images import Field, Pixels, to_grey

# All lengths are in finger widths.
TRACED, TRACED_BREADTH = (0.25, 7.25), 3
STEPS_PER_WIDTH = 6
SEAM_BREADTH = 9 / DENSITY
SEAM_DEPTH = 0.15  # a seam this much darker than the skin on both sides is a full border
MIN_LENGTH = 2.2
MIN_STRENGTH = 0.4
MIN_SKIN_SHARE = 0.6
LOCAL_REACH = 0.8  # how far the borders count towards the direction and width at one place


@dataclass(frozen=True)
class Finger:
    axis: Axis  # straight, from the tip
    strength: float  # the length of clear border on both sides, less a toll
    along: Field  # where on the axis the centres and widths were measured
    centres: NDArray[np.complex128]
    widths: Field

    @property
    def length(self) -> float:
        return float(self.along[-1])

    def axis_at(self, along: float) -> Axis:
        """The middle, direction and width of the finger there: few fingers are straight."""
        weights = np.exp(-0.5 * ((self.along - along) / LOCAL_REACH) ** 2)
        heading, centre = np.polyfit(self.along - along, self.centres, 1, w=np.sqrt(weights))
        return Axis(centre, np.sign(heading) * np.average(self.widths, weights=weights))


def tracing_layers(overview: Pixels, skin: Field) -> Field:
    """Two layers, both 0 on the background and about 1 on the hand: its cover and its shading."""
    cover = np.clip((skin - 0.25) / 0.35, 0, 1)  # shadows on the background reach a quarter
    shading = (to_grey(overview) + np.float32(20)) * cover * cover
    return np.asarray(cv2.merge([cover, shading * (cover.sum() / (shading.sum() + 1))]), np.float32)


def trace_finger(layers: Field, tip: Axis) -> Finger | None:
    guess = _aimed(layers, tip)
    path, gain = follow_borders(_edges(layers, guess))
    if len(path) < STEPS_PER_WIDTH:
        return None
    finger = _fitted(guess, path, gain / STEPS_PER_WIDTH)
    if finger.length < MIN_LENGTH or finger.strength < MIN_STRENGTH:
        return None
    skin_share = finger.axis.strip(layers, (1, 2.5), 0.6, density=5)[..., 0].mean()
    return finger if skin_share > MIN_SKIN_SHARE else None


def _aimed(layers: Field, tip: Axis) -> Axis:
    """Turn the axis along the lines behind the tip. The bend alone misleads on a closed hand."""
    shading = tip.strip(layers, (0.3, 2.6), 2.4, density=12)[..., 1]
    slopes = cv2.Sobel(shading, -1, 1, 0) + 1j * cv2.Sobel(shading, -1, 0, 1)
    votes = slopes / (np.abs(slopes) + 0.3)
    step = tip.step * np.exp(0.5j * np.angle(-np.sum(votes * votes)))
    return Axis(tip.point(0.35) - 0.35 * step, step)  # about the middle of the tip's curve


def _edges(layers: Field, axis: Axis) -> Field:
    strip = axis.strip(layers, TRACED, TRACED_BREADTH, DENSITY)
    # Averaging along the finger wipes out creases and hairs, and leaves the seams.
    steps = cv2.resize(
        strip, None, fx=STEPS_PER_WIDTH / DENSITY, fy=1, interpolation=cv2.INTER_AREA
    )
    cover, shading = cv2.split(cv2.blur(steps, (3, 1)))
    across_a_seam = np.ones((round(SEAM_BREADTH * DENSITY), 1), np.uint8)
    seamless = cv2.morphologyEx(shading, cv2.MORPH_CLOSE, across_a_seam)
    seams = (1 - shading / (seamless + 1e-3)) / SEAM_DEPTH
    body = cover * np.clip(1.15 - seams, 0, 1)
    return np.ascontiguousarray(np.tanh(cv2.Sobel(body, -1, 0, 1, ksize=1, scale=2.2)).T)


def _fitted(guess: Axis, path: NDArray[np.int64], strength: float) -> Finger:
    along = TRACED[0] + (np.arange(len(path)) + 0.5) / STEPS_PER_WIDTH
    left, right = (path.T + 0.5) / DENSITY - TRACED_BREADTH / 2
    centres = guess.origin + guess.step * (along + 0.5j * (left + right))
    widths = (right - left) * guess.width
    width = np.median(widths[len(path) // 3 : -len(path) // 6])  # clear of the nail and the web
    heading, tip = np.polyfit(along, centres, 1)
    axis = Axis(tip, np.sign(heading) * width)
    return Finger(axis, strength, along * abs(heading) / width, centres, widths)
