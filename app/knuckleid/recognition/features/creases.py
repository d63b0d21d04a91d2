"""A crop to crease maps: how strongly a line runs through each point, in four directions."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.tiles import PEAK, Words, to_words

DIRECTIONS = 4  # one byte each, and so one word a pixel
GRID_WIDTH, GRID_HEIGHT = GRID = 44, 12  # EiFi's input; its cells are the steps of the shift search


@dataclass(frozen=True)
class Mapping:
    """How a crop's brightness becomes crease maps. A change needs new stored versions."""

    # Every crop is brought to this many pixels and keeps its shape. More resolution does not match
    # better: the finest skin texture changes between visits.
    area: int = 112 * 56
    most_elongated: int = 4  # a longer strip is squeezed, so that it keeps a few rows of blocks
    shadow: float = 0.07  # of the mean; added before the logarithm, so that dark noise stays small
    hardest_crease: float = 0.8  # no crease gives a stronger response
    hardest_ratio: float = 12  # nor, at raised contrast, this many times the lower quartile
    flat: float = 0.003  # and no skin gives less than this
    grid_levels: int = 50  # the square roots that fill the grid stay within PEAK / 50 of their mean


MAPPING = Mapping()


@dataclass(frozen=True)
class Filter:
    """Even Gabor filters. Lengths are in pixels."""

    width: float  # the envelope's deviation across the line
    length: float  # and along it
    wavelength: float
    neighbourhood: float  # the deviation of the window in which a response is compared
    noise: float  # a response this weak is not amplified to full strength

    @cached_property
    def kernels(self) -> list[Field]:
        reach = math.ceil(2.3 * self.length)
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        kernels = []
        for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
            across = x * np.cos(angle) + y * np.sin(angle)
            along = y * np.cos(angle) - x * np.sin(angle)
            envelope = np.exp(-((across / self.width) ** 2 + (along / self.length) ** 2) / 2)
            wave = np.cos(2 * np.pi * across / self.wavelength)
            kernel = envelope * (wave - np.average(wave, weights=envelope))
            kernels.append((kernel / np.linalg.norm(kernel)).astype(np.float32))
        return kernels


FINE = Filter(width=1.3, length=1.95, wavelength=4.8, neighbourhood=3, noise=0.001)
COARSE = Filter(width=1.0, length=1.5, wavelength=3.4, neighbourhood=2, noise=0.004)


class Creases:
    """The responses of one filter bank, and their local energy."""

    def __init__(self, surface: Field, bank: Filter) -> None:
        self._responses = cv2.merge([cv2.filter2D(surface, -1, k) for k in bank.kernels])
        self._squares = self._responses**2
        self._hardness = cv2.transform(self._squares, np.ones((1, DIRECTIONS)))
        window = 2 * int(2.5 * bank.neighbourhood) + 1
        local = cv2.GaussianBlur(self._squares, (window, window), bank.neighbourhood)
        self._energy = local + bank.noise**2

    def to_map(self) -> Words:
        """For block matching. Each direction is scaled by its own energy, so that faint lines
        along the finger count as much as the deep folds across it, which everybody has."""
        strengths = self._responses / np.sqrt(2 * self._energy + self._squares)
        words = to_words(np.rint(PEAK * strengths).astype(np.int8))[..., 0]
        words[self._foreign()] = 0
        return words

    def to_grid(self) -> Words:
        """For EiFi: the ridges between creases, pooled so that a small shift changes little.

        Glare and filled corners come out as zero, like whatever lies outside the crop.
        """
        shared = cv2.transform(self._energy, np.full((DIRECTIONS, DIRECTIONS), 1 / DIRECTIONS))
        ridges = np.maximum(self._responses, 0) / np.sqrt(shared)
        pooled = np.sqrt(_pool(ridges))
        skin = _pool(np.asarray(self._hardness > MAPPING.flat**2, np.float32))[..., None]
        mean = (skin * pooled).mean() / max(skin.mean(), MAPPING.flat)
        levels = np.rint(MAPPING.grid_levels * skin * (pooled - mean)).clip(-PEAK, PEAK)
        return to_words(levels.astype(np.int8))[..., 0]

    def _foreign(self) -> NDArray[np.bool_]:
        """Where an edge is too hard for skin. A mask or a speck is the same in every picture
        from one camera, so it would make strangers look alike."""
        is_foreign = self._hardness > MAPPING.hardest_crease**2
        if is_foreign.any():
            is_foreign &= self._hardness > MAPPING.hardest_ratio**2 * np.quantile(
                self._hardness, 0.25
            )
            is_foreign = cv2.dilate(is_foreign.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        return is_foreign


def surface_of(crop: Crop) -> Field:
    """Log brightness at the working size: there, light adds and no longer multiplies."""
    inner = crop[1:-1, 1:-1]  # cropping tools and scanners leave odd pixels at the very edge
    aspect = min(
        max(inner.shape[1] / inner.shape[0], 1 / MAPPING.most_elongated), MAPPING.most_elongated
    )
    width, height = (
        2 * round(math.sqrt(MAPPING.area * ratio) / 2) for ratio in (aspect, 1 / aspect)
    )
    method = cv2.INTER_AREA if inner.size > MAPPING.area else cv2.INTER_CUBIC
    light = cv2.resize(inner.astype(np.float32), (width, height), interpolation=method)
    return np.asarray(
        np.log(np.maximum(light, 0) + (MAPPING.shadow * light.mean() + 1)), np.float32
    )


def moved(surface: Field, turn: float, zoom: float = 1, right: float = 0, down: float = 0) -> Field:
    """Turned anticlockwise by so many degrees and zoomed about its middle, then shifted."""
    height, width = surface.shape
    motion = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), turn, zoom)
    shifted = np.add(motion, [[0, 0, right], [0, 0, down]])
    warped = cv2.warpAffine(
        surface, shifted, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )
    return np.asarray(warped, np.float32)


def fine_creases(surface: Field) -> Creases:
    return Creases(surface, FINE)


def coarse_creases(surface: Field) -> Creases:
    """At half the working size."""
    half = cv2.resize(surface, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return Creases(np.asarray(half, np.float32), COARSE)


def _pool(values: NDArray[np.floating]) -> Field:
    return np.asarray(cv2.resize(values, GRID, interpolation=cv2.INTER_AREA), np.float32)
