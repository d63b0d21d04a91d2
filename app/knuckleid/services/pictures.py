"""A request's images, turned into knuckles."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from PIL import Image

from knuckleid.errors import ImageTooLargeError, UnreadableImageError
from knuckleid.recognition.capture import Capture, Knuckle, capture
from knuckleid.recognition.images import FORMATS
from knuckleid.recognition.probe import Probe
from knuckleid.services.access import Access

_LARGE_BYTES, _LARGE_PIXELS = 1 << 20, 3_000_000


@dataclass(frozen=True)
class Picture:
    position: int  # among the request's images
    capture: Capture
    probes: Sequence[Probe]  # one for each of its knuckles
    fingerprint: bytes  # keyed, and of this gallery alone


def is_large(content: bytes) -> bool:
    """Whether decoding it may take much memory. Quick: it reads only a small file's header."""
    if len(content) > _LARGE_BYTES:
        return True
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            return image.width * image.height > _LARGE_PIXELS
    except Exception:  # `capture` will name the fault, and decode nothing
        return False


def read_pictures(access: Access, images: Sequence[bytes]) -> list[Picture]:
    """Repeats are left out: the same image twice is no more evidence than once."""
    pictures: dict[bytes, Picture] = {}
    for position, content in enumerate(images):
        found = capture_image(position, content)
        fingerprint = access.installation.digest("image", access.gallery_id, found.fingerprint)
        if fingerprint not in pictures:
            probes = [Probe(knuckle.crop) for knuckle in found.knuckles]
            pictures[fingerprint] = Picture(position, found, probes, fingerprint)
    return list(pictures.values())


def capture_image(position: int, content: bytes) -> Capture:
    try:
        return capture(content)
    except (UnreadableImageError, ImageTooLargeError) as error:
        error.image = position
        raise


def quality_of(knuckle: Knuckle) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in asdict(knuckle.quality).items()}
