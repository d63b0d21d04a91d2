"""A fitted EiFi map with its feature mask: crease grids to the short vectors that are searched."""

import io
from collections.abc import Sequence
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.errors import StaleFormatError
from knuckleid.recognition.arrays import Field, Mask
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.creases import (
    DIRECTIONS,
    FINE,
    GRID_HEIGHT,
    GRID_WIDTH,
    coarse_creases,
    surface_of,
)
from knuckleid.recognition.features.tiles import (
    LANES,
    PEAK,
    ROWS,
    ZERO_WORD,
    Words,
    add_products,
    store,
    tile_for,
    to_values,
    to_words,
    window_of,
)
from knuckleid.recognition.features.waves import EDITIONS, NEWEST_EDITION
from knuckleid.recognition.kernels import kernel

MODEL_VERSION = 2  # raise it with any change to the crease grid or to the vectors
SHIFTS_DOWN = 8
SHIFTS = SHIFTS_DOWN * LANES  # a probe is tried at each of so many shifts, a grid cell apart
MOST_SELECTED = 200  # a third of the features that EiFi makes
SHORT_MASK = 64  # of those, so many come first, for a first pass over a large gallery
LEVELS_PER_DEVIATION = 20  # so PEAK is four deviations
SHORT_LEVELS = 24  # the short mask's features tell more, and so count for more
INPUT_SHAPE = GRID_HEIGHT, GRID_WIDTH, DIRECTIONS

Vectors = NDArray[np.int8]


class FeatureModel:
    """Features are `grid @ components.T - offsets`, of which the mask keeps a few.

    Each component is even or odd: upside down, it is itself or its negative. The features of the
    short mask come first in a vector and are scaled by themselves, so they can be searched alone.
    """

    def __init__(
        self,
        components: Field,
        offsets: Field,
        mask: Mask,
        eigen_features: int,
        short_mask: Mask | None = None,
    ) -> None:
        self._components, self._offsets = components, offsets
        self.mask, self.eigen_features = mask, eigen_features
        self.features_total, self.features_selected = len(mask), int(mask.sum())
        kept = components[mask]
        self.short_mask = np.zeros_like(mask) if short_mask is None else short_mask
        self._is_short = self.short_mask[mask]
        self._places = _places_of(kept, self._is_short)
        self.dimensions = 8 * (int(self._places.max()) // 8 + 1)  # whole pairs of words
        self._steps = np.abs(kept).max(axis=1) / PEAK
        weights = np.rint(kept / self._steps[:, None]).astype(np.int8)
        self._weights = to_words(weights).reshape(-1, GRID_HEIGHT, GRID_WIDTH)
        self._totals = weights.sum(axis=1, dtype=np.int32)
        self._kept_offsets = offsets[mask]

    @classmethod
    def builtin(cls, edition: int = NEWEST_EDITION) -> Self:
        """Serves until there is a training."""
        waves, ranks = EDITIONS[edition], np.arange(MOST_SELECTED)
        offsets, short_mask = np.zeros_like(ranks, np.float32), ranks < SHORT_MASK
        components = waves.components(MOST_SELECTED)
        return cls(components, offsets, ranks >= 0, 0, short_mask & waves.has_short_mask)

    def with_mask(self, mask: Mask, short_mask: Mask | None = None) -> Self:
        return type(self)(self._components, self._offsets, mask, self.eigen_features, short_mask)

    def vectors(self, crops: Sequence[Crop]) -> Vectors:
        """What the gallery keeps of each crop."""
        grids = [coarse_creases(surface_of(crop)).to_grid() for crop in crops]
        return self.vectors_of_grids(grids)

    def vectors_of_grids(self, grids: Sequence[Words]) -> Vectors:
        words = self._packed(np.ascontiguousarray(self.features(grids).T), np.int32(0))
        return np.ascontiguousarray(words.T).view(np.int8)

    def features(self, grids: Sequence[Words]) -> Field:
        """(grids, selected features)."""
        weights = to_values(self._weights).reshape(self.features_selected, -1)
        inputs = to_values(np.array(grids, np.int32)).reshape(len(grids), weights.shape[1])
        # Exact, since no sum of these integers exceeds what a float holds.
        sums = inputs.astype(np.float32) @ weights.T.astype(np.float32)
        return np.asarray(sums * self._steps - self._kept_offsets)

    def shifted_features(self, grid: Words) -> Field:
        """(selected features, SHIFTS)."""
        return _project(grid, self._weights, self._totals, self._steps, self._kept_offsets)

    def queries(self, grid: Words) -> Words:
        """A probe's vector at each shift, laid out for the search: (words, SHIFTS), unsigned."""
        return self._packed(self.shifted_features(grid), ZERO_WORD)

    def picture(self, feature: int) -> Crop:
        """The skin that this feature answers to: its Eigen or Fisher knuckle."""
        planes = np.moveaxis(self._components[feature].reshape(INPUT_SHAPE), 2, 0)
        size = 4 * GRID_WIDTH, 2 * GRID_WIDTH
        relief = sum(
            cv2.filter2D(cv2.resize(plane, size, interpolation=cv2.INTER_CUBIC), -1, line)
            for plane, line in zip(planes, np.maximum(FINE.kernels, 0), strict=True)
        )
        return np.asarray(128 + 127 * relief / np.abs(relief).max(), np.uint8)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(
            file,
            version=MODEL_VERSION,
            components=self._components,
            offsets=self._offsets,
            mask=self.mask,
            eigen_features=self.eigen_features,
            short_mask=self.short_mask,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with np.load(io.BytesIO(content), allow_pickle=False) as saved:
            if (version := saved["version"]) != MODEL_VERSION:
                raise StaleFormatError(f"The model has version {version}, not {MODEL_VERSION}.")
            arrays = saved["components"], saved["offsets"], saved["mask"]
            return cls(*arrays, int(saved["eigen_features"]), saved.get("short_mask"))

    def _packed(self, features: Field, zero: np.int32) -> Words:
        return _unit_words(features, self._places, self._is_short, self.dimensions // 4, zero)


def upside_down(grids: Field) -> Field:
    return grids[:, ::-1, ::-1]


def _places_of(components: Field, is_short: Mask) -> NDArray[np.intp]:
    """Each feature's byte in a vector. Even features fill the even words, and odd ones the odd."""
    grids = components.reshape(-1, *INPUT_SHAPE)
    is_odd = (grids * upside_down(grids)).sum(axis=(1, 2, 3)) < 0
    order = np.argsort(~is_short, kind="stable")
    nth, odd = np.empty_like(order), is_odd[order]
    nth[order] = np.where(odd, odd.cumsum(), (~odd).cumsum()) - 1
    return np.asarray(8 * (nth // 4) + 4 * is_odd + nth % 4)


@kernel
def _project(grid: Words, weights: Words, totals: Words, steps: Field, offsets: Field) -> Field:
    stride = GRID_WIDTH + LANES
    window = window_of(grid, 0, 0, GRID_HEIGHT + SHIFTS_DOWN, stride, ZERO_WORD)
    sums = np.empty(SHIFTS, np.int32)
    features = np.empty((len(weights), SHIFTS), np.float32)
    for feature in range(len(weights)):
        for top in range(0, SHIFTS_DOWN, ROWS):
            tile = tile_for(totals[feature])
            for x in range(GRID_WIDTH):
                for y in range(GRID_HEIGHT):
                    start = (top + y) * stride + x
                    tile = add_products(tile, window, start, stride, weights[feature, y, x])
            store(tile, sums, top * LANES, LANES)
        for shift in range(SHIFTS):
            features[feature, shift] = np.float32(sums[shift]) * steps[feature] - offsets[feature]
    return features


@kernel
def _unit_words(
    features: Field, places: NDArray[np.intp], is_short: Mask, length: int, zero: np.int32
) -> Words:
    """Give each column's two parts fixed lengths, so that products rank as cosines do; pack it."""
    columns = features.shape[1]
    words = np.full((length, columns), zero)
    for belongs, levels in ((is_short, SHORT_LEVELS), (~is_short, LEVELS_PER_DEVIATION)):
        part = np.flatnonzero(belongs)
        squares = np.full(columns, np.float32(1e-20))
        for feature in part:
            for column in range(columns):
                squares[column] += features[feature, column] ** 2
        scales = np.float32(levels) / np.sqrt(squares / np.float32(len(part)))
        for feature in part:
            place = places[feature]
            for column in range(columns):
                level = min(max(round(features[feature, column] * scales[column]), -PEAK), PEAK)
                words[place // 4, column] ^= (level & 0xFF) << 8 * (place % 4)
    return words
