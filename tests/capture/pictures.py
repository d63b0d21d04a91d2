"""Pictures that are no knuckle, and the ways in which a good picture gets changed."""

import io

import cv2
import numpy as np
from PIL import Image, ImageOps

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.reading import capture


def as_file(pixels, kind="PNG", **options):
    buffer = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def captured(pixels):
    return capture(as_file(pixels, "BMP"))


def centres(result):
    return [complex(*np.mean(knuckle.outline, axis=0)) for knuckle in result.knuckles]


def to_bytes(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def turned(pixels, degrees, scale=1.0, border=cv2.BORDER_REFLECT, fill=0):
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, scale)
    return cv2.warpAffine(
        pixels, matrix, (width, height), borderMode=border, borderValue=[fill] * 3
    )


def turned_whole(photo, degrees, fill):
    """On a canvas large enough that nothing is cut off."""
    turn = Image.fromarray(photo).rotate(degrees, Image.BILINEAR, True, fillcolor=(fill,) * 3)
    return np.asarray(turn)


def cut_along(photo, axis, along, breadth):
    """A rectangle of the photo, with whatever else lies in it. Beyond the photo is background."""
    margin = 300
    background = photo[-1, -1].tolist()
    padded = cv2.copyMakeBorder(photo, *[margin] * 4, cv2.BORDER_CONSTANT, value=background)
    moved = Axis(axis.origin + margin * (1 + 1j), axis.step)
    return moved.strip(padded, along, breadth, axis.width)


def shrunk(pixels, factor):
    return cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def blurred(pixels, sigma):
    return cv2.GaussianBlur(pixels, (0, 0), sigma)


def recompressed(pixels, quality):
    return np.asarray(Image.open(io.BytesIO(as_file(pixels, "JPEG", quality=quality))))


def stretched(pixels):
    """As an editor's or a camera's auto-contrast does it."""
    return np.asarray(ImageOps.autocontrast(Image.fromarray(pixels), cutoff=1))


CHANGES = {
    "unchanged": lambda p: p,
    "turned 10 degrees": lambda p: turned(p, 10),
    "turned, black corners": lambda p: turned(p, -10, border=cv2.BORDER_CONSTANT),
    "upside down": lambda p: p[::-1, ::-1].copy(),
    "upright": lambda p: np.rot90(p).copy(),
    "10% larger": lambda p: turned(p, 0, 1.1),
    "10% smaller": lambda p: turned(p, 0, 0.9, cv2.BORDER_REPLICATE),
    "half as bright": lambda p: p // 2,
    "auto-contrast": stretched,
    "JPEG quality 50": lambda p: recompressed(p, 50),
    "three times the size": lambda p: cv2.resize(p, None, fx=3, fy=3),
    "half the size": lambda p: shrunk(p, 0.5),
}


def _cloud(rng, shape, across, along=None):
    field = cv2.GaussianBlur(rng.normal(size=shape), (0, 0), across, sigmaY=along or across)
    return field / field.std()


def _ramp(rng, shape):
    y, x = np.indices(shape)
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def blank(rng, shape):
    return np.full(shape, rng.uniform(0, 255)) + rng.normal(0, rng.uniform(0, 2), shape)


def gradient(rng, shape):
    return cv2.normalize(_ramp(rng, shape)[0], None, 30, 220, cv2.NORM_MINMAX)


def noise(rng, shape):
    return rng.normal(128, rng.uniform(4, 70), shape)


def clouds(rng, shape):
    return 140 + rng.uniform(5, 30) * _cloud(rng, shape, rng.uniform(0.7, 6))


def stripes(rng, shape):
    wave = np.sin(_ramp(rng, shape)[0] * 2 * np.pi / rng.uniform(5, 40))
    return 128 + rng.uniform(10, 100) * (np.sign(wave) if rng.random() < 0.5 else wave)


def checkerboard(rng, shape):
    u, v = _ramp(rng, shape)
    side = rng.integers(4, 30)
    return 128 + rng.uniform(10, 120) * ((u // side + v // side) % 2 * 2 - 1)


def fabric(rng, shape):
    u, v = _ramp(rng, shape)
    pitch = rng.uniform(0.5, 1.5)
    weave = np.sin(u * pitch) + rng.uniform(0.3, 1) * np.sin(v * pitch)
    return 130 + 15 * weave + 5 * _cloud(rng, shape, 1)


def wood(rng, shape):
    grain = _cloud(rng, shape, rng.uniform(1, 2), 40)
    rings = np.sin(np.arange(shape[1]) / rng.uniform(2, 5) + 1.5 * _cloud(rng, shape, 25, 70))
    return 140 + 8 * grain + 12 * rings + rng.normal(0, 2, shape)


def rings(rng, shape):
    y, x = np.indices(shape) - rng.uniform(0.3, 0.7, (2, 1, 1)) * np.reshape(shape, (2, 1, 1))
    return _waves(rng, np.hypot(x, y / rng.uniform(1, 3)))


def ribs(rng, shape):
    y, x = np.indices(shape)
    return _waves(rng, x + rng.uniform(2, 7) * np.sin(y / rng.uniform(8, 25)))


def _waves(rng, phase):
    wave = rng.uniform(5, 30) * np.sin(phase * 2 * np.pi / rng.uniform(7, 22))
    fading = np.exp(-((np.linspace(-1, 1, phase.shape[1]) * rng.uniform(0.4, 1.8)) ** 2))
    return 140 + fading * wave + rng.normal(0, rng.uniform(0, 3), phase.shape)


def text(rng, shape):
    page = np.full(shape, rng.uniform(170, 255), np.uint8)
    size, ink = rng.uniform(0.4, 1.2), rng.uniform(0, 90)
    for y in range(15, shape[0], int(32 * size)):
        words = "".join(rng.choice(list("abcdefghilmnorstu   "), 120))
        cv2.putText(page, words, (3, y), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)
    return page


def screenshot(rng, shape):
    page = text(rng, shape)
    for _ in range(6):
        x, y = rng.integers(0, shape[1]), rng.integers(0, shape[0])
        page[y : y + shape[0] // 3, x : x + shape[1] // 3] = rng.integers(256)
    return page


NOT_KNUCKLES = [
    blank,
    gradient,
    noise,
    clouds,
    stripes,
    checkerboard,
    fabric,
    wood,
    text,
    screenshot,
]
SHAPES = [(110, 220), (180, 160), (240, 320), (480, 640)]


def not_a_knuckle(kind, seed):
    return to_bytes(kind(np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]))
