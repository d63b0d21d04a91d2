"""Files to pixels and back."""

import io
import math
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from knuckleid.errors import ImageTooLargeError, UnreadableImageError
from knuckleid.image_limits import require_image_size
from knuckleid.recognition.arrays import Field

Pixels = NDArray[np.uint8]  # grey (height, width) or RGB (height, width, 3)
Crop = NDArray[np.uint8]  # grey, the finger lying across, at most MAX_CROP_SIDE long
Depth = TypeVar("Depth", np.uint8, np.float32)

MAX_PIXELS = 64_000_000
MAX_CROP_SIDE = 512
OVERVIEW_PIXELS = 400 * 300

# Pillow tries no other reader: some of the rest are little tested, and one starts Ghostscript.
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "HEIF")
FORMAT_NAMES = "JPEG, PNG, BMP, TIFF, WebP, GIF or HEIC"
SENSOR_BITS = (8, 10, 12, 14, 16)
# A JPEG is decoded at a half, a quarter or an eighth of its size while both sides keep this many
# pixels: a hand that fills such a frame has all the detail that the matcher uses.
ENOUGH_SIDE = 600

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@dataclass(frozen=True)
class Picture:
    pixels: Pixels  # upright; fewer than in the file if that is a large JPEG
    size: tuple[int, int]  # the file's upright width and height
    overview: Pixels  # shrunk to about OVERVIEW_PIXELS, which is enough to show shapes
    content: bytes  # the file

    @property
    def overview_factor(self) -> int:
        return len(self.pixels) // len(self.overview)

    def finer(self) -> "Picture":
        """With twice the detail, if the file has it, and the same overview."""
        if self.pixels.shape[1] == self.size[0]:
            return self
        enough_side = 2 * min(self.pixels.shape[:2]) - 1  # halving a side rounds it up
        return replace(self, pixels=read_picture(self.content, enough_side).pixels)


def read_picture(content: bytes, enough_side: int = ENOUGH_SIDE) -> Picture:
    """Decode an upload, or raise an error that says what is wrong with it."""
    require_image_size(len(content))
    if not content:
        raise UnreadableImageError("The file is empty.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            pixels, size = _decode(image, enough_side)
    except Image.DecompressionBombError as error:
        raise ImageTooLargeError(
            f"The image has more than {MAX_PIXELS // 10**6} megapixels."
        ) from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(
            f"The file is not a {FORMAT_NAMES} image, or is cut short or damaged in its header."
        ) from error
    except Exception as error:  # Pillow's readers raise a dozen kinds on damaged files
        raise UnreadableImageError(f"The image is cut short or damaged: {error}") from error
    return Picture(pixels, size, _overview_of(pixels), content)


def encode_crop(crop: Crop) -> bytes:
    """A lossless PNG file with no metadata."""
    return cv2.imencode(".png", crop)[1].tobytes()


def decode_crop(content: bytes) -> Crop:
    return read_picture(content).pixels


def to_grey(pixels: Pixels) -> Pixels:
    if pixels.ndim == 2:
        return pixels
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)


def resize(pixels: NDArray[Depth], factor: float) -> NDArray[Depth]:
    height, width = pixels.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), pixels.dtype)


def painted_over(grey: Field, keep: Field) -> Field:
    """Where `keep` falls from 1 to 0, fade into the smoothed brightness of what is kept nearby."""
    kept = cv2.merge([grey * keep, keep])
    # Each wider window counts for less, so the paint joins on without a step and carries far.
    pooled = sum(cv2.blur(kept, (side, side)) / side for side in (7, 21, 63))
    totals, weights = cv2.split(np.asarray(pooled))
    everywhere = [mean / 255 for mean in cv2.mean(kept)]
    paint = (totals + everywhere[0]) / (weights + everywhere[1] + 1e-9)
    return np.asarray(paint + keep * (grey - paint))


def _overview_of(pixels: Pixels) -> Pixels:
    """Shrunk by a whole factor, which is several times faster than by any other."""
    height, width = pixels.shape[:2]
    factor = min(max(1, round(math.sqrt(height * width / OVERVIEW_PIXELS))), height, width)
    return resize(pixels[: height - height % factor, : width - width % factor], 1 / factor)


def _decode(image: Image.Image, enough_side: int) -> tuple[Pixels, tuple[int, int]]:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    image.draft(None, (enough_side, enough_side))
    stored_size = image.size
    ImageOps.exif_transpose(image, in_place=True)
    is_turned = image.size != stored_size
    return _eight_bits(image), (height, width) if is_turned else (width, height)


def _eight_bits(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        return _from_deep_grey(np.asarray(image))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))


def _from_deep_grey(values: NDArray[np.generic]) -> Pixels:
    """Cameras store 10 or 12 bits in 16 without saying so, and floats run to 1 or to 255."""
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0).clip(0)
    peak = float(levels.max())
    white = next((2**bits - 1 for bits in (1, *SENSOR_BITS) if peak < 2**bits), peak)
    return np.asarray(cv2.convertScaleAbs(levels, alpha=255 / white), np.uint8)
