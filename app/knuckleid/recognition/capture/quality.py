"""Measures of a crop. They hold for any sensor: one size, and ratios of log brightness."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop, painted_over, resize


@dataclass(frozen=True)
class Measuring:
    """How a crop is prepared for its measures."""

    pixels: int = 6000  # about what the matcher sees; finer detail, or noise, does not matter
    margin: float = 1 / 14  # left out on every side, since scanners draw borders
    black: int = 3  # JPEG leaves pure black and white a few levels off
    white: int = 252
    dark_offset: int = 8  # keeps the logarithm from magnifying the noise of dark pixels
    patch: int = 9  # pixels across which detail is averaged: about two creases


MEASURING = Measuring()


@dataclass(frozen=True)
class Quality:
    brightness: float  # the mean, from 0 to 1
    glare: float  # the share of pure white
    contrast: float  # the mean depth of crease-sized detail, as a share of the brightness
    sharpness: float  # the finest detail over coarse detail; noise raises it too
    grain: float  # the finest detail over crease-sized detail: about 2 for pure noise
    direction: float  # 1 if all lines run from top to bottom, -1 if from side to side
    alignment: float  # 1 if all lines are parallel, 0 if they run every way
    evenness: float  # the detail of the smoother patches over that of the roughest
    edge: float  # the steepest step in brightness that is left when creases are filled in
    shading: float  # 0 if most pixels share the lightest or the darkest tone, as in print


def measure(crop: Crop) -> Quality:
    grey = _measured(crop)
    logs = _logs(grey)
    smooth = cv2.GaussianBlur(logs, (5, 5), 0.7)
    smoother = cv2.GaussianBlur(smooth, (9, 9), 1.5)
    creases = smooth - smoother
    fine, depth = _mean_size(logs - smooth), _mean_size(creases)
    coarse = _mean_size(smoother - cv2.GaussianBlur(smoother, (15, 15), 3))
    is_white = grey > MEASURING.white
    return Quality(
        brightness=cv2.mean(grey)[0] / 255,
        glare=np.count_nonzero(is_white) / grey.size,
        contrast=depth,
        sharpness=fine / coarse,
        grain=fine / depth,
        direction=_lean(*_damped_slopes(creases)).real,
        alignment=abs(_lean(*_slopes(creases))),
        evenness=_evenness(creases, is_white),
        edge=_edge(smooth),
        shading=_shading(grey),
    )


def measured_logs(crop: Crop) -> Field:
    """Its log brightness, at the size at which it is measured."""
    return _logs(_measured(crop))


def _measured(crop: Crop) -> Field:
    return _middle(resize(crop.astype(np.float32), math.sqrt(MEASURING.pixels / crop.size)))


def _logs(grey: Field) -> Field:
    return np.asarray(np.log(_without_filled_corners(grey) + MEASURING.dark_offset))


def _middle(grey: Field, margin: float = MEASURING.margin) -> Field:
    height, width = grey.shape
    top, left = round(height * margin), round(width * margin)
    return grey[top : height - top, left : width - left]


def _without_filled_corners(grey: Field) -> Field:
    """Paint over the black or white wedges that a turned crop has."""
    corners = grey[[0, 0, -1, -1], [0, -1, 0, -1]]
    if corners.min() > MEASURING.black and corners.max() < MEASURING.white:
        return grey
    y, x = np.ogrid[-1 : 1 : grey.shape[0] * 1j, -1 : 1 : grey.shape[1] * 1j]
    filled = (((grey < MEASURING.black) | (grey > MEASURING.white)) & (x * x + y * y > 1)).astype(
        np.float32
    )
    return painted_over(grey, 1 - cv2.dilate(filled, np.ones((5, 5), np.uint8)))


def _mean_size(values: Field) -> float:
    return cv2.norm(values, cv2.NORM_L1) / values.size + 1e-6


def _slopes(values: Field) -> tuple[Field, Field]:
    return cv2.Sobel(values, -1, 1, 0, scale=1 / 8), cv2.Sobel(values, -1, 0, 1, scale=1 / 8)


def _damped_slopes(values: Field) -> tuple[Field, Field]:
    """So that one strong line does not outvote the rest."""
    x, y = _slopes(values)
    steepness = cv2.magnitude(x, y)
    damping = steepness + _mean_size(steepness)
    return x / damping, y / damping


def _lean(x: Field, y: Field) -> complex:
    """The mean direction of slopes, at twice its angle so that the two sides of a line agree."""
    xx, yy, xy = float(np.vdot(x, x)), float(np.vdot(y, y)), float(np.vdot(x, y))
    return complex(xx - yy, 2 * xy) / (xx + yy + 1e-6)


def _edge(smooth: Field) -> float:
    uncreased = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    steepness = cv2.magnitude(*_slopes(cv2.GaussianBlur(uncreased, (9, 9), 1.5)))
    return _quantiles(steepness[::2, ::2], 0.97)[0]


def _evenness(creases: Field, is_white: Field) -> float:
    detail = cv2.blur(np.abs(creases), (MEASURING.patch, MEASURING.patch))[::3, ::3]
    is_white = is_white[::3, ::3]
    # White that gathers in the middle is glare, and no plain part. At the sides it is background.
    if is_white.any() and _middle(is_white, 1 / 4).mean() > is_white.mean():
        detail = detail[~is_white]
    smoother, roughest = _quantiles(detail, 0.2, 0.9)
    return smoother / (roughest + 1e-6)


def _shading(grey: Field) -> float:
    darkest, dark, light, lightest = _quantiles(grey[::2, ::2], 0.05, 0.4, 0.6, 0.95)
    return min(dark - darkest, lightest - light) / (lightest - darkest + 1e-6)


def _quantiles(values: Field, *shares: float) -> list[float]:
    """`numpy.quantile` takes longer than all of the filters together."""
    ranked = np.sort(values, axis=None)
    return [float(ranked[int(share * ranked.size)]) for share in shares]
