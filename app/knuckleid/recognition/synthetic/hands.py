"""Photos of the back of a made-up hand, as a camera at a door would take them."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.synthetic.skin import knuckle_relief, smooth_noise

WIDTH, HEIGHT = SIZE = 1024, 768
HAND_SEED, SHOT_SEED = 3, 4  # apart from the random streams of the crops
BACKGROUND = (214, 224, 232)
DARKEST, LIGHTEST = np.array([[105, 66, 48], [226, 178, 152]], np.float32)
NAIL_TINT = np.array([1.12, 1.18, 1.34], np.float32)
KNUCKLE_SHARE = 0.56  # of the length from the tip to the root
KNUCKLE_LENGTH = 1.7


@dataclass(frozen=True)
class Digit:
    """In widths of the middle finger, as x + iy, with the fingers pointing up (towards -y)."""

    root: complex
    length: float
    width: float
    lean: float  # radians, with the fingers fully spread


DIGITS = (
    Digit(-1.1 + 3.0j, 4.2, 1.1, -1.0),  # the thumb
    Digit(-0.95 + 0.5j, 5.2, 0.98, -0.2),
    Digit(0.2j, 5.5, 1.0, -0.03),
    Digit(0.94 + 0.4j, 5.2, 0.95, 0.14),
    Digit(1.8 + 0.9j, 4.4, 0.85, 0.34),
)
OUTER_RIM = (-0.6j, 1.3 - 0.35j, 2.35 + 0.1j, 2.35 + 2.2j, 1.9 + 4.2j, 1.9 + 12j)
INNER_RIM = (-1.3 + 12j, -1.3 + 4.4j, -2.1 + 2.9j, -1.6 + 1.5j, -1.6 - 0.5j)


@dataclass(frozen=True)
class DrawnHand:
    pixels: Pixels
    knuckles: list[complex]  # the middles of the four fingers' major knuckles, as x + iy


def synthetic_hand(hand: int, shot: int = 0) -> bytes:
    """A JPEG file, always the same for the same numbers. Only shots of one hand match."""
    bgr = cv2.cvtColor(draw_hand(hand, shot).pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def draw_hand(
    hand: int, shot: int = 0, spread: float = 0.8, background: tuple[int, int, int] = BACKGROUND
) -> DrawnHand:
    """`spread` runs from 0, for fingers that touch, to 1."""
    anatomy = np.random.default_rng([HAND_SEED, hand])
    pose = np.random.default_rng([SHOT_SEED, hand, shot])
    tone = DARKEST + np.float32(anatomy.random()) * (LIGHTEST - DARKEST)
    unit = cmath.rect(pose.uniform(70, 78), pose.uniform(-0.25, 0.25))
    centre = complex(pose.uniform(0.45, 0.55) * WIDTH, pose.uniform(0.6, 0.64) * HEIGHT)
    canvas = np.tile(np.array(background, np.float32), (HEIGHT, WIDTH, 1))
    _paint_back(canvas, [centre + unit * corner for corner in OUTER_RIM + INNER_RIM], tone)
    knuckles = []
    for digit in DIGITS:
        lean = digit.lean * (spread * pose.uniform(0.9, 1.1) if digit != DIGITS[0] else 0.7)
        inwards = unit * cmath.rect(1, lean + np.pi / 2)
        tip = centre + unit * digit.root - inwards * digit.length
        _paint_digit(canvas, tip, inwards * digit.width, digit.length / digit.width, tone, anatomy)
        knuckles.append(tip + inwards * digit.length * KNUCKLE_SHARE)
    light = 1 + 0.02 * smooth_noise(pose, SIZE, 400) + 0.008 * smooth_noise(pose, SIZE, 2)
    return DrawnHand(np.asarray(cv2.convertScaleAbs(canvas * light[..., None])), knuckles[1:])


def _paint_back(canvas: Field, corners: list[complex], tone: Field) -> None:
    """Drawn small and blurred, which rounds the corners and shades the rim."""
    shrink = 8
    points = np.array([(corner.real, corner.imag) for corner in corners]) / shrink
    shape = np.zeros((HEIGHT // shrink, WIDTH // shrink), np.float32)
    cv2.fillPoly(shape, [points.round().astype(np.int32)], (1,))
    depth = cv2.resize(cv2.GaussianBlur(shape, (0, 0), 2.5), SIZE, interpolation=cv2.INTER_CUBIC)
    _blend(canvas, (0.6 + 0.4 * depth)[..., None] * tone, (depth - 0.45) * 40)


def _paint_digit(
    canvas: Field, tip: complex, step: complex, length: float, tone: Field, rng: np.random.Generator
) -> None:
    """`step` is one width of this digit, from its tip towards the hand."""
    ends, reach = np.array([tip, tip + step * length]), 0.7 * abs(step)
    columns, rows = _span(ends.real, reach, WIDTH), _span(ends.imag, reach, HEIGHT)
    place = ((columns + 1j * rows[:, None] - tip) / step).astype(np.complex64)
    along, across = place.real, place.imag
    half_width = np.interp(along, (0, length * KNUCKLE_SHARE, length), (0.43, 0.5, 0.53))
    radius = np.hypot(np.minimum(along - 0.45, 0), across) / half_width  # 1 on the outline
    roundness = 0.35 * radius**4 * np.clip(length - 0.5 - along, 0, 1)
    creases = _creases(rng, along - length * KNUCKLE_SHARE, across)
    into_nail = 1 - ((along - 0.48) / 0.38) ** 4 - (across / 0.29) ** 4
    nail, cuticle = np.clip(4 * into_nail, 0, 1), 0.22 * np.exp(-((3 * into_nail) ** 2))
    colour = np.exp(creases - roundness - cuticle)[..., None] * tone * NAIL_TINT ** nail[..., None]
    cover = np.clip((1 - radius) * abs(step) / 2, 0, 1) * np.clip((length - along) * 2, 0, 1)
    _blend(canvas[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], colour, cover)


def _span(ends: Field, reach: float, limit: int) -> Field:
    return np.arange(max(int(ends.min() - reach), 0), min(int(ends.max() + reach), limit))


def _creases(rng: np.random.Generator, along: Field, across: Field) -> Field:
    """The relief of a knuckle, fading out towards its ends."""
    relief = knuckle_relief(rng)
    density = relief.shape[1] / KNUCKLE_LENGTH
    x, y = along * density + relief.shape[1] / 2, across * density + relief.shape[0] / 2
    fade = np.clip(1 - (2 * along / KNUCKLE_LENGTH) ** 2, 0, 1)
    return np.asarray(1.3 * fade * cv2.remap(relief, x, y, cv2.INTER_LINEAR))


def _blend(canvas: Field, colour: Field, cover: Field) -> None:
    canvas += (colour - canvas) * cover.clip(0, 1)[..., None]
