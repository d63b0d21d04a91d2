"""The structure of a JPEG file, as far as it tells how much work the file is and if it is whole."""

import re
from collections.abc import Iterator
from typing import NamedTuple

START, END, SCAN = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
# A marker that has a length, or the end. Within a scan, FF is followed by 00 or a restart code.
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd9-\xfe]")


class JpegSegment(NamedTuple):
    marker: bytes
    body: bytes


def segments(content: bytes) -> Iterator[JpegSegment]:
    """The first picture's segments, with its end marker if it has one."""
    position = len(START)
    while found := _MARKER.search(content, position):
        position = found.end() + int.from_bytes(content[found.end() : found.end() + 2])
        yield JpegSegment(found[0], content[found.end() + 2 : position])
        if found[0] == END:
            return


def has_more_scans(content: bytes, most: int) -> bool:
    # Counting is many times faster, but also counts thumbnails and an appended video.
    return content.count(SCAN) > most and sum(it.marker == SCAN for it in segments(content)) > most


def lacks_end(content: bytes) -> bool:
    return not content.endswith(END) and all(it.marker != END for it in segments(content))


def begins_last_scan(content: bytes, components: int) -> bool:
    """Whether the scans that have begun reach the last bit of all 64 coefficients of each block."""
    finished = 0
    for marker, body in segments(content):
        if marker == SCAN and len(body) > 3 and body[-1] & 0x0F == 0:
            finished += body[0] * (body[-2] - body[-3] + 1)
    return finished >= 64 * components
