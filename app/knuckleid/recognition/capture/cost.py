"""How much work it is to decode a file, told before any of it is done.

The unit is a pixel of a baseline JPEG, the cheapest there is.
"""

import struct
from collections.abc import Mapping
from itertools import islice

from knuckleid.recognition.capture import decoding, jpeg

_OTHER_PIXEL = 4  # the cost of a pixel of any other kind of file, at the least
_PNG = b"\x89PNG\r\n\x1a\n"
_JPEG_FRAMES = {b"\xff\xc0": 1, b"\xff\xc1": 1, b"\xff\xc2": _OTHER_PIXEL}  # C2 is progressive
# What ordinary files stay under. Pillow reads each part in Python, and unpacks what it holds.
_MOST_BYTES, _MOST_COST = 8 << 20, 16_000_000
_MOST_SCANS, _MOST_SEGMENTS, _MOST_HEADER_BYTES = 16, 32, 96 << 10
_MOST_CHUNKS, _MOST_METADATA_BYTES = 600, 8 << 10


def plain_cost(content: bytes) -> int | None:
    """The cost of an ordinary JPEG or PNG of modest size, found in bounded time.

    None for any other file, of which not even the header is sure to be read quickly.
    """
    if len(content) > _MOST_BYTES:
        return None
    if content.startswith(jpeg.START):
        found = _jpeg_cost(content)
    else:
        found = _png_cost(content) if content.startswith(_PNG) else None
    return found if found and found <= _MOST_COST else None


def cost(content: bytes) -> int:
    """The cost of any file that can be opened."""
    with decoding.opened(content) as image:
        is_baseline = content.startswith(jpeg.START) and not image.info.get("progressive")
        return image.width * image.height * (1 if is_baseline else _OTHER_PIXEL)


def plain_pixels(content: bytes) -> int | None:
    """The pixels of an ordinary JPEG, found in bounded time. None for any other file."""
    is_jpeg = content.startswith(jpeg.START)
    return _jpeg_cost(content, dict.fromkeys(_JPEG_FRAMES, 1)) or None if is_jpeg else None


def _jpeg_cost(content: bytes, weights: Mapping[bytes, int] = _JPEG_FRAMES) -> int | None:
    total = 0
    for marker, body in islice(jpeg.segments(content[:_MOST_HEADER_BYTES]), _MOST_SEGMENTS):
        if marker in weights:
            total += int.from_bytes(body[1:3]) * int.from_bytes(body[3:5]) * weights[marker]
        if marker == jpeg.SCAN:
            return total if content.count(jpeg.SCAN) <= _MOST_SCANS else None
    return None


def _png_cost(content: bytes) -> int | None:
    position, total, metadata = len(_PNG), 0, 0
    for _ in range(_MOST_CHUNKS):
        if position + 16 > len(content):  # no more than the empty chunk that ends the file
            return total if metadata <= _MOST_METADATA_BYTES else None
        length, kind, width, height = struct.unpack_from(">I4sII", content, position)
        total += width * height * _OTHER_PIXEL if kind == b"IHDR" else 0
        metadata += 0 if kind == b"IDAT" else length
        position += length + 12
    return None
