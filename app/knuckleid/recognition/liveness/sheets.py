"""Tells from their pixels whether two frames could show one printed sheet.

However a sheet is moved, tilted or curled, one smooth warp lays its two views over each other.
Fingers that have moved apart have kept their widths, which no smooth warp allows.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field, Mask
from knuckleid.recognition.capture.axis import Points
from knuckleid.recognition.capture.colour import LOG_LEVELS
from knuckleid.recognition.capture.images import resize, to_grey
from knuckleid.recognition.capture.landmarks.hand import MIDDLE
from knuckleid.recognition.liveness.tracking import TrackedFrame


@dataclass(frozen=True)
class Overlaying:
    """Lengths are in pixels of a view, in which a finger is about 14 wide."""

    side: int = 128
    margin: float = 1.2  # the view's reach over the farthest landmark's
    band: tuple[float, float] = (1, 2.5)  # keeps outlines and creases; drops noise and shading
    neighbourhood: float = 4  # in which contrast is evened out
    flat: float = 0.008  # and less than this is not amplified
    breadth: float = 0.9  # of a finger, since what is behind a cut-out print does not move with it
    fade: float = 2  # and beyond that it is faded out, lest the flow follow it
    terms: tuple[int, ...] = (3, 6, 10)  # the warp is refined as a plane, a quadric and a cubic
    reweightings: int = 4  # so that flow which has gone astray counts for little


OVERLAYING = Overlaying()
_PLACES = np.indices((OVERLAYING.side,) * 2, np.float32)[::-1].transpose(1, 2, 0)
_X, _Y = (2 * _PLACES / OVERLAYING.side - 1).transpose(2, 0, 1)
_TERMS = np.dstack([_X**i * _Y ** (order - i) for order in range(4) for i in range(order + 1)])
# The landmarks that give a first guess of the warp: all, and then without those that err most.
_GUIDES = [np.arange(16), np.arange(4, 16), np.arange(12), np.flatnonzero(np.arange(16) % 4 < 2)]


def misfit(one: TrackedFrame, other: TrackedFrame) -> float:
    """What the best warp leaves on the fingers: a median, in units of local contrast."""
    points, others = one.hand.fingers.ravel(), other.hand.fingers.ravel()
    scale = OVERLAYING.side / 2 / (OVERLAYING.margin * np.abs(points - points.mean()).max())
    goals = _pairs((points - points.mean()) * scale) + OVERLAYING.side / 2
    thickness = max(1, round(OVERLAYING.breadth * one.hand.axis(MIDDLE).width * scale))
    fingers = np.zeros(_X.shape, np.uint8)
    cv2.polylines(fingers, list(goals.reshape(4, 4, 2).round().astype(int)), False, 1, thickness)
    fixed, grey = _view(to_grey(one.picture.pixels), points, goals), to_grey(other.picture.pixels)
    views = (_view(grey, others[guides], goals[guides]) for guides in _GUIDES)
    gaps = (np.abs(fixed - _laid_over(view, fixed, fingers > 0)) for view in views)
    return min(float(np.median(gap[fingers > 0])) for gap in gaps)


def _pairs(points: Points) -> Field:
    return np.column_stack([points.real, points.imag])


def _view(grey: Field, points: Points, goals: Field) -> Field:
    """Its detail at an even contrast, placed so that the points lie near their goals."""
    sources = np.column_stack([_pairs(points), np.ones(len(points))])
    matrix = np.linalg.lstsq(sources, 2 * goals + 0.5)[0].T  # a warp samples; the resize averages
    large = cv2.warpAffine(grey, matrix, (2 * OVERLAYING.side,) * 2, None, 1, cv2.BORDER_REPLICATE)
    logs = cv2.LUT(resize(np.asarray(large, np.uint8), 0.5), LOG_LEVELS)
    detail = np.subtract(*(cv2.GaussianBlur(logs, (0, 0), sigma) for sigma in OVERLAYING.band))
    energy = cv2.GaussianBlur(detail * detail, (0, 0), OVERLAYING.neighbourhood)
    return np.asarray(detail / np.sqrt(energy + OVERLAYING.flat**2))


def _laid_over(view: Field, fixed: Field, fingers: Mask) -> Field:
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setVariationalRefinementIterations(0)
    contrast = 50 * cv2.GaussianBlur(fingers.astype(np.float32), (0, 0), OVERLAYING.fade)
    laid, places = view, _PLACES
    for count in OVERLAYING.terms:
        if count == OVERLAYING.terms[-1]:
            finder.setFinestScale(0)
            finder.setPatchStride(4)
        levels = (np.uint8((128 + contrast * each).clip(0, 255)) for each in (fixed, laid))
        flow, terms = finder.calc(*levels, None)[fingers], _TERMS[fingers, :count]  # type: ignore[call-overload]
        weighted = terms.T
        for _ in range(OVERLAYING.reweightings):
            factors = np.linalg.lstsq(weighted @ terms, weighted @ flow)[0]
            weighted = terms.T / (1 + ((flow - terms @ factors) ** 2).sum(axis=1))
        places = places + _TERMS[..., :count] @ factors
        laid = cv2.remap(view, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return laid
