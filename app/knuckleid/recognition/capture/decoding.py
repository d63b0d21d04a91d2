"""Decoding an image file with Pillow. It loads no OpenCV, so that a process for it starts fast."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, UnidentifiedImageError

from knuckleid.errors import (
    ImageTooLargeError,
    KnuckleidError,
    UnavailableError,
    UnreadableImageError,
)
from knuckleid.image_limits import require_image_size
from knuckleid.recognition.capture import jpeg

Pixels = NDArray[np.uint8]  # grey (height, width) or RGB (height, width, 3)
Decoded = tuple[Pixels, tuple[int, int]]  # upright, with the file's upright width and height

MAX_PIXELS = 64_000_000
MAX_DECODED_PIXELS = 16_000_000  # more show no finer crease, and only take memory
# Each scan is a pass over the whole picture, however few bytes it has. Encoders write up to 18.
MAX_SCANS = 64
# A JPEG that is cut short may lack this share of its picture, which is its last few blocks.
MAX_LACKING = 0.02
_BLOCK_ROW = 16  # pixels

# Pillow tries no other reader: some of the rest are little tested, and one starts Ghostscript.
FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "GIF", "AVIF", "HEIF")
FORMAT_NAMES = "JPEG, PNG, BMP, TIFF, WebP, GIF, AVIF or HEIC"
SENSOR_BITS = (8, 10, 12, 14, 16)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def decode(content: bytes, enough_side: int) -> Decoded:
    """A JPEG is halved, up to three times, while both sides keep `enough_side` pixels."""
    if content.startswith(jpeg.START) and jpeg.lacks_end(content):  # as from some IP cameras
        if _share_lacking(content) > MAX_LACKING:
            raise UnreadableImageError("The image is cut short: a part of its picture is missing.")
        content += jpeg.END
    with opened(content) as image:
        width, height = image.size
        image.draft(None, (enough_side, enough_side))
        stored_size = image.size
        ImageOps.exif_transpose(image, in_place=True)
        is_turned = image.size != stored_size
        return _eight_bits(_bounded(image)), (height, width) if is_turned else (width, height)


@contextmanager
def opened(content: bytes) -> Iterator[Image.Image]:
    """The image with its header read. Any failure in the block becomes an error that says why."""
    require_image_size(len(content))
    if not content:
        raise UnreadableImageError("The file is empty.")
    if content.startswith(jpeg.START) and jpeg.has_more_scans(content, MAX_SCANS):
        raise UnreadableImageError(f"The JPEG has more than {MAX_SCANS} scans.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except KnuckleidError:
        raise
    except MemoryError:
        raise UnavailableError("There is not enough memory to decode the image.") from None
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


def _share_lacking(content: bytes) -> float:
    """How much of its picture a JPEG without an end marker does not hold."""
    with opened(content + jpeg.END) as image:
        if not jpeg.begins_last_scan(content, len(image.getbands())):
            return 1
        if image.info.get("progressive"):
            return _share_unrefined(image, content)
        image.draft(None, (1, 1))  # a pixel for each block
        blocks = np.atleast_3d(np.asarray(image))
    # libjpeg leaves mid-grey the blocks that it had no data for.
    held = np.flatnonzero(np.abs(blocks - 127.5).max(axis=2) > 1)
    return float(1 - (held.max(initial=-1) + 1) / blocks[..., 0].size)


def _share_unrefined(image: Image.Image, content: bytes) -> float:
    """A last scan that stops early leaves no grey. Made-up data shows in which row it stops."""
    with opened(content + bytes(range(255)) + jpeg.END) as continued:
        changed = ImageChops.difference(image, continued).getbbox()
    return 1 - (changed[1] + _BLOCK_ROW) / image.height if changed else 0


def _bounded(image: Image.Image) -> Image.Image:
    factor = math.ceil(math.sqrt(image.width * image.height / MAX_DECODED_PIXELS))
    size = math.ceil(image.width / factor), math.ceil(image.height / factor)
    return image.resize(size, Image.Resampling.BOX) if factor > 1 else image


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
    return np.asarray(np.rint(levels * np.float32(255 / white)), np.uint8)
