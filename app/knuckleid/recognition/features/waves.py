"""The built-in model's features: cosine waves at the spacing of knuckle creases."""

from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.features.creases import DIRECTIONS, GRID_HEIGHT, GRID_WIDTH

# Rows and columns at each edge of the grid, which a shifted crop of the same knuckle often lacks.
MARGINS = 1, 8


@dataclass(frozen=True)
class Waves:
    """Stored vectors depend on these, so a change is a new edition."""

    margins: tuple[int, int]
    # For each direction: lines across the finger, slanting, along it, and slanting the other way.
    rarities: tuple[float, ...]  # the higher, the fewer waves
    weights: tuple[float, ...]
    sharpening: float  # a line answers in the next directions too, so this share of them goes
    has_short_mask: bool  # of the first waves

    def components(self, count: int) -> Field:
        """(count, inputs)."""
        lengths = GRID_HEIGHT, GRID_WIDTH
        (rows, downs), (columns, alongs) = map(_cosines, lengths, self.margins)
        y, x, direction = np.indices((len(rows), len(columns), DIRECTIONS)).reshape(3, -1)
        # Most is told by lines that repeat about seven times in the finger's length.
        rarity = (downs[y] / 5) ** 2 + (alongs[x] / 14 - 1) ** 2 + np.take(self.rarities, direction)
        chosen = np.argsort(np.where(alongs[x] < 2, np.inf, rarity), kind="stable")[:count]
        own = np.eye(DIRECTIONS)
        neighbours = np.roll(own, 1, axis=1) + np.roll(own, -1, axis=1)
        mixes = (np.diag(self.weights) @ (own - self.sharpening * neighbours)).astype(np.float32)
        waves = np.einsum(
            "fy,fx,fd->fyxd", rows[y[chosen]], columns[x[chosen]], mixes[direction[chosen]]
        )
        return np.asarray(waves.reshape(count, -1))


EDITIONS = {
    1: Waves((0, 0), (0, 0.5, 1.5, 0.5), (1, 1, 1, 1), sharpening=0, has_short_mask=False),
    2: Waves(MARGINS, (0, 0, 1.5, 0), (0.75, 1, 1, 1), sharpening=0.3, has_short_mask=True),
}
NEWEST_EDITION = max(EDITIONS)


def _cosines(length: int, margin: int) -> tuple[Field, np.ndarray]:
    """The discrete cosine transform's rows within the margins, and their half waves in a length."""
    inner = length - 2 * margin
    rows = cv2.dct(np.eye(inner, dtype=np.float32), flags=cv2.DCT_ROWS).T
    padded = np.pad(np.asarray(rows, np.float32), ((0, 0), (margin, margin)))
    return padded, np.arange(inner) * length / inner
