"""What the services need to know of a request's images."""

import io
from dataclasses import asdict

from PIL import Image

from knuckleid.recognition.capture.images import FORMATS
from knuckleid.recognition.capture.reading import Knuckle
from knuckleid.recognition.pipeline import Shot
from knuckleid.services.access import Access

_LARGE_BYTES, _LARGE_PIXELS = 1 << 20, 3_000_000


def is_large(content: bytes) -> bool:
    """Whether decoding it may take much memory. Quick: it reads only a small file's header."""
    if len(content) > _LARGE_BYTES:
        return True
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            return image.width * image.height > _LARGE_PIXELS
    except Exception:  # `capture` will name the fault, and decode nothing
        return False


def image_digest(access: Access, shot: Shot) -> bytes:
    """A keyed hash of the image's pixels, which differs from one gallery to the next."""
    return access.installation.digest("image", access.gallery_id, shot.capture.digest)


def quality_of(knuckle: Knuckle) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in asdict(knuckle.quality).items()}
