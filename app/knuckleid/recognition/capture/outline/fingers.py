"""Traces a finger from its tip, along the background or the seam that parts it from the next."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis, Points
from knuckleid.recognition.capture.images import Pixels, to_grey
from knuckleid.recognition.capture.outline.borders import DENSITY, follow_borders

COVER, SHADING, IN_VIEW = range(3)  # the layers


@dataclass(frozen=True)
class Tracing:
    """Lengths are in finger widths."""

    along: tuple[float, float] = (0.25, 7.25)  # from the tip's curve to past any web
    breadth: float = 3  # room for a finger that leans
    steps_per_width: int = 6
    seam_breadth: float = 9 / DENSITY  # the widest dark line between two fingers that touch
    seam_depth: float = 0.19  # a seam this much darker than the skin on both sides is a full border
    min_length: float = 2.2  # a shorter finger cannot show its major knuckle
    min_strength: float = 0.4
    min_skin_share: float = 0.6  # of its inside, or it is a gap between fingers
    # how far the borders count towards the direction and width at one place
    local_reach: float = 0.8


TRACING = Tracing()


@dataclass(frozen=True)
class Finger:
    axis: Axis  # straight, from the tip
    has_tip: bool  # False if it starts at the picture's edge, and so may point either way
    strength: float  # the length of clear border on both sides, less a toll
    along: Field  # where on the axis the centres and widths were measured
    centres: Points
    widths: Field

    @property
    def length(self) -> float:
        return float(self.along[-1])

    def enlarged(self, factor: int) -> "Finger":
        """The same finger in a picture `factor` times as large."""
        axis = self.axis.enlarged(factor)
        centres = axis.origin + (self.centres - self.axis.origin) * factor
        return replace(self, axis=axis, centres=centres, widths=self.widths * factor)

    def axis_at(self, along: float) -> Axis:
        """The middle, direction and width of the finger there: few fingers are straight."""
        weights = np.exp(-0.5 * ((self.along - along) / TRACING.local_reach) ** 2)
        heading, centre = _line(self.along - along, self.centres, weights)
        return Axis(centre, np.sign(heading) * (weights @ self.widths / weights.sum()))


def tracing_layers(overview: Pixels, skin: Field) -> Field:
    """The hand's cover and its shading, both about 1 on it and 0 off it, and 1 for "in view"."""
    cover = np.clip((skin - 0.25) / 0.35, 0, 1)  # shadows on the background reach a quarter
    shading = (to_grey(overview) + np.float32(20)) * cover * cover
    shading *= cover.sum() / (shading.sum() + 1)
    return cv2.merge([cover, shading, np.ones_like(cover)])


def trace_finger(layers: Field, tip: Axis) -> Finger | None:
    guess = _aimed(layers, tip)
    path, gain = follow_borders(_edges(layers, guess))
    if len(path) < 1.5 * TRACING.steps_per_width:  # too short to measure a width on
        return None
    beyond_tip = guess.strip(layers, (-0.3, -0.1), 0.2, density=5)
    finger = _fitted(guess, path, gain, has_tip=bool(beyond_tip[..., IN_VIEW].all()))
    if finger.length < TRACING.min_length or finger.strength < TRACING.min_strength:
        return None
    skin_share = finger.axis.strip(layers, (1, 2.5), 0.6, density=5)[..., COVER].mean()
    return finger if skin_share > TRACING.min_skin_share else None


def _aimed(layers: Field, tip: Axis) -> Axis:
    """Turn the axis along the lines behind the tip. The bend alone misleads on a closed hand."""
    shading = tip.strip(layers, (0.3, 2.6), 2.4, density=12)[..., SHADING]
    slopes = cv2.Sobel(shading, -1, 1, 0) + 1j * cv2.Sobel(shading, -1, 0, 1)
    votes = slopes / (np.abs(slopes) + 0.3)
    step = tip.step * np.exp(0.5j * np.angle(-np.sum(votes * votes)))
    return Axis(tip.point(0.35) - 0.35 * step, step)  # about the middle of the tip's curve


def _edges(layers: Field, axis: Axis) -> Field:
    strip = axis.strip(layers, TRACING.along, TRACING.breadth, DENSITY)
    # Averaging along the finger wipes out creases and hairs, and leaves the seams.
    shortening = TRACING.steps_per_width / DENSITY
    steps = cv2.resize(strip, None, fx=shortening, fy=1, interpolation=cv2.INTER_AREA)
    cover, shading, in_view = cv2.split(cv2.blur(steps, (3, 1)))
    across_a_seam = np.ones((round(TRACING.seam_breadth * DENSITY), 1), np.uint8)
    seamless = cv2.morphologyEx(shading, cv2.MORPH_CLOSE, across_a_seam)
    seams = (1 - shading / (seamless + 1e-3)) / TRACING.seam_depth
    body = cover * np.clip(1.15 - seams, 0, 1)  # the faintest lines, such as tendons, cost nothing
    edges = np.tanh(cv2.Sobel(body, -1, 0, 1, ksize=1, scale=2.2))
    # The picture's own edge is no border: it would make a narrow finger of half a finger.
    return np.ascontiguousarray((edges * cv2.erode(in_view, np.ones((3, 1), np.uint8))).T)


def _fitted(guess: Axis, path: NDArray[np.int64], gain: float, has_tip: bool) -> Finger:
    along = TRACING.along[0] + (np.arange(len(path)) + 0.5) / TRACING.steps_per_width
    left, right = (path.T + 0.5) / DENSITY - TRACING.breadth / 2
    centres = guess.origin + guess.step * (along + 0.5j * (left + right))
    widths = (right - left) * guess.width
    width = widths[len(path) // 3 : -len(path) // 6].mean()  # clear of the nail and the web
    heading, tip = _line(along, centres, np.ones(len(path)))
    axis = Axis(tip, np.sign(heading) * width)
    stretch = abs(heading) / width  # from guessed widths to measured ones
    return Finger(
        axis, has_tip, gain / TRACING.steps_per_width * stretch, along * stretch, centres, widths
    )


def _line(along: Field, points: Points, weights: Field) -> tuple[complex, complex]:
    """Slope and intercept by weighted least squares, ten times faster than `numpy.polyfit`."""
    shares = weights / weights.sum()
    offsets = along - shares @ along
    slope = (shares * offsets) @ points / (shares @ offsets**2)
    return slope, shares @ (points - slope * along)
