"""Images from a multipart body, parsed in memory as it streams: no probe ever touches a disk."""

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from knuckleid.errors import (
    InvalidRequestError,
    RequestTooLargeError,
    UnsupportedMediaError,
)
from knuckleid.image_limits import MAX_IMAGE_BYTES, require_image_size
from knuckleid.schemas import MAX_IMAGES

_MAX_OTHER_BYTES = 256 * 1024  # boundaries, headers, and parts that are not images
_HOW = "Send each image as a multipart/form-data part named `image`."


class _Parts:
    def __init__(self) -> None:
        self.images: list[bytes] = []
        self.image_bytes = 0
        self.is_complete = False
        self._field = self._value = b""
        self._chunks: list[bytes] | None = None  # None within a part that is no image
        self._size = 0

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._field += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def on_header_end(self) -> None:
        is_disposition = self._field.lower() == b"content-disposition"
        if is_disposition and parse_options_header(self._value)[1].get(b"name") == b"image":
            if len(self.images) == MAX_IMAGES:
                raise RequestTooLargeError(f"A request may hold at most {MAX_IMAGES} images.")
            self._chunks, self._size = [], 0
        self._field = self._value = b""

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._chunks is None:
            return
        self._size += end - start
        self.image_bytes += end - start
        require_image_size(self._size, image=len(self.images))
        self._chunks.append(data[start:end])

    def on_part_end(self) -> None:
        if self._chunks is not None:
            self.images.append(b"".join(self._chunks))
        self._chunks = None

    def on_end(self) -> None:
        self.is_complete = True


async def read_images(request: Request) -> list[bytes]:
    parts = _Parts()
    try:
        await _feed(request, parts)
    except FormParserError as error:
        raise InvalidRequestError(f"The multipart body is malformed: {error}.") from None
    except ClientDisconnect:
        pass
    if not parts.is_complete:
        raise InvalidRequestError("The multipart body is cut short.")
    if not parts.images:
        raise InvalidRequestError(f"The request holds no image. {_HOW}")
    return parts.images


async def _feed(request: Request, parts: _Parts) -> None:
    parser = MultipartParser(
        _boundary(request),
        {
            "on_header_field": parts.on_header_field,
            "on_header_value": parts.on_header_value,
            "on_header_end": parts.on_header_end,
            "on_part_data": parts.on_part_data,
            "on_part_end": parts.on_part_end,
            "on_end": parts.on_end,
        },
    )
    received = 0
    async for chunk in request.stream():
        parser.write(chunk)
        received += len(chunk)
        if received - parts.image_bytes > _MAX_OTHER_BYTES:
            raise RequestTooLargeError(f"The request holds too much that is no image. {_HOW}")


def _boundary(request: Request) -> bytes:
    media_type, options = parse_options_header(request.headers.get("content-type"))
    if media_type.lower() != b"multipart/form-data" or not options.get(b"boundary"):
        raise UnsupportedMediaError(_HOW)
    if (
        int(request.headers.get("content-length", 0))
        > MAX_IMAGES * MAX_IMAGE_BYTES + _MAX_OTHER_BYTES
    ):
        raise RequestTooLargeError(f"The request is larger than {MAX_IMAGES} images can be.")
    return options[b"boundary"]
