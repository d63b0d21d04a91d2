"""Shots of a made-up knuckle, as a scanner would deliver them."""

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop, encode_crop
from knuckleid.recognition.synthetic.skin import (
    SKIN_HEIGHT,
    SKIN_WIDTH,
    knuckle_relief,
    smooth_noise,
)

WIDTH, HEIGHT = SIZE = 220, 110
SKIN_SEED, SHOT_SEED = 1, 2  # keep the random streams of a finger and of its shots apart


def synthetic_crop(finger: int, shot: int = 0) -> Crop:
    """Always the same for the same numbers. Shots of one finger match; other fingers do not."""
    relief = knuckle_relief(np.random.default_rng([SKIN_SEED, finger]))
    rng = np.random.default_rng([SHOT_SEED, finger, shot])
    brightness = rng.uniform(120, 180) * np.exp(_placed(relief, rng) + _shading(rng))
    sensor_noise = 1.5 * rng.standard_normal((HEIGHT, WIDTH), np.float32)
    return np.asarray(np.clip(brightness + sensor_noise, 0, 255), np.uint8)


def synthetic_image(finger: int, shot: int = 0) -> bytes:
    """`synthetic_crop` as a PNG file."""
    return encode_crop(synthetic_crop(finger, shot))


def _placed(relief: Field, rng: np.random.Generator) -> Field:
    """The part in view, after the finger has shifted, turned and stretched a little."""
    x = np.arange(WIDTH, dtype=np.float32) - WIDTH / 2
    y = np.arange(HEIGHT, dtype=np.float32)[:, None] - HEIGHT / 2
    turn, shift_x, shift_y = rng.uniform(-1, 1), rng.uniform(-10, 10), rng.uniform(-5, 5)
    source_x = x + 0.03 * turn * y + (SKIN_WIDTH / 2 + shift_x) + 0.7 * smooth_noise(rng, SIZE, 60)
    source_y = y - 0.03 * turn * x + (SKIN_HEIGHT / 2 + shift_y)
    return cv2.remap(relief, source_x, source_y, cv2.INTER_LINEAR)


def _shading(rng: np.random.Generator) -> Field:
    """Uneven light, which falls off towards the sides of the finger."""
    across = np.linspace(-1, 1, HEIGHT, dtype=np.float32)[:, None]
    return 0.06 * smooth_noise(rng, SIZE, 90) - 0.12 * across**2
