"""The creases and grain of one made-up knuckle."""

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field

SKIN_WIDTH, SKIN_HEIGHT = 260, 150  # a crop and a margin for the finger to move in
SUBPIXEL_BITS = 3
POINTS_PER_LINE = 12


def smooth_noise(rng: np.random.Generator, size: tuple[int, int], grain: float) -> Field:
    """Noise of about unit spread whose features are `grain` pixels wide."""
    width, height = size
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def knuckle_relief(rng: np.random.Generator) -> Field:
    """The log brightness of a knuckle lying across: below zero in its creases."""
    size = (SKIN_WIDTH, SKIN_HEIGHT)
    folds = _draw(rng, _folds(rng), softness=1.2) * (1 + 0.45 * smooth_noise(rng, size, 22))
    wrinkles = _draw(rng, _wrinkles(rng), softness=0.9)
    return np.asarray(0.02 * smooth_noise(rng, size, 3.5) - 0.3 * folds - 0.24 * wrinkles)


def _folds(rng: np.random.Generator) -> Field:
    """Long creases across the finger, bowed around the middle of the joint."""
    count = int(rng.integers(14, 22))
    along = (np.arange(count) + rng.uniform(-0.3, 1.3, count))[:, None] / count * 2 - 1
    top, bottom = rng.uniform(0.1, 1.3, (2, count))
    across = np.linspace(-top, bottom, POINTS_PER_LINE, axis=1)
    bow = rng.uniform(0.1, 0.4) * np.tanh(3 * (along - rng.uniform(-0.3, 0.3)))
    lean = rng.normal(0, 0.08) + rng.normal(0, 0.09, (count, 1))
    wander = rng.normal(0, 0.016, across.shape).cumsum(axis=1)
    x = along - bow * (across - rng.uniform(-0.3, 0.3)) ** 2 + lean * across + wander
    return np.stack([(x + 1) * SKIN_WIDTH / 2, (across + 1) * SKIN_HEIGHT / 2], axis=2)


def _wrinkles(rng: np.random.Generator, count: int = 70) -> Field:
    """Short lines that branch off in any direction, though mostly across the finger."""
    heading = rng.normal(np.pi / 2, 0.7, (count, 1))
    heading = heading + rng.normal(0, 0.15, (count, POINTS_PER_LINE)).cumsum(axis=1)
    steps = np.stack([np.cos(heading), np.sin(heading)], axis=2) * rng.uniform(1, 4, (count, 1, 1))
    starts = rng.uniform((0, -15), (SKIN_WIDTH, SKIN_HEIGHT), (count, 1, 2))
    return np.asarray(starts + steps.cumsum(axis=1))


def _draw(rng: np.random.Generator, lines: Field, softness: float) -> Field:
    canvas = np.zeros((SKIN_HEIGHT, SKIN_WIDTH), np.uint8)
    points = (lines * 2**SUBPIXEL_BITS).astype(np.int32)
    for line, depth in zip(points, rng.uniform(100, 255, len(lines)), strict=True):
        cv2.polylines(canvas, [line], False, (depth,), 1, cv2.LINE_AA, SUBPIXEL_BITS)
    soft = cv2.GaussianBlur(canvas.astype(np.float32), (7, 7), softness)
    return np.asarray(soft * (softness / 150), np.float32)
