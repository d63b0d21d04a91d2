"""The images of a request's body, read in memory as it streams: no probe ever touches a disk."""

from collections.abc import Callable

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.requests import ClientDisconnect

from knuckleid.errors import (
    InvalidRequestError,
    RequestTooLargeError,
    UnsupportedMediaError,
)
from knuckleid.image_limits import require_image_size, require_request_size
from knuckleid.schemas import MAX_IMAGES

_MAX_OTHER_BYTES = 256 * 1024  # boundaries, headers, and parts that are not images
_HOW = "Send each image as a multipart/form-data part named `image`, or one as the whole body."


class _Parts:
    def __init__(self) -> None:
        self.images: list[bytes] = []
        self.image_bytes = 0
        self.is_complete = False
        self._field = self._value = b""
        self.texts: dict[bytes, bytearray] = {}  # the other parts, by name
        self._text = bytearray()
        self._chunks: list[bytes] | None = None  # None within a part that is no image
        self._size = 0

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._field += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def on_header_end(self) -> None:
        if self._field.lower() == b"content-disposition":
            self._begin(parse_options_header(self._value)[1].get(b"name", b""))
        self._field = self._value = b""

    def _begin(self, name: bytes) -> None:
        if name != b"image":
            self.texts[name] = self._text
        elif len(self.images) == MAX_IMAGES:
            raise RequestTooLargeError(f"A request may hold at most {MAX_IMAGES} images.")
        else:
            self._chunks, self._size = [], 0

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._chunks is None:
            self._text += data[start:end]
            return
        self._size += end - start
        self.image_bytes += end - start
        require_image_size(self._size, image=len(self.images))
        require_request_size(self.image_bytes)
        self._chunks.append(data[start:end])

    def on_part_end(self) -> None:
        if self._chunks is not None:
            self.images.append(b"".join(self._chunks))
        self._chunks, self._text = None, bytearray()

    def on_end(self) -> None:
        self.is_complete = True


async def read_images(request: Request) -> tuple[list[bytes], dict[bytes, bytearray]]:
    """The body's images, and its other parts by name.

    Small cameras and `curl --data-binary` name any media type, so few are refused.
    """
    media_type, options = parse_options_header(request.headers.get("content-type"))
    media_type, boundary = media_type.lower(), options.get(b"boundary")
    announced = int(request.headers.get("content-length", 0))
    try:
        if media_type == b"multipart/form-data" and boundary:
            require_request_size(announced - _MAX_OTHER_BYTES)
            images, texts = await _read_parts(request, boundary)
        elif media_type.startswith((b"multipart/", b"application/json")):
            raise UnsupportedMediaError(_HOW)
        else:
            content = await read_whole(request, lambda size: require_image_size(size, image=0))
            images, texts = [content] if content else [], {}
    except ClientDisconnect:
        raise InvalidRequestError("The body is cut short.") from None
    if not images:
        raise InvalidRequestError(f"The request holds no image. {_HOW}")
    return images, texts


async def read_whole(request: Request, require_size: Callable[[int], None]) -> bytes:
    require_size(int(request.headers.get("content-length", 0)))
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        require_size(size)
        chunks.append(chunk)
    return b"".join(chunks)


async def _read_parts(
    request: Request, boundary: bytes
) -> tuple[list[bytes], dict[bytes, bytearray]]:
    parts = _Parts()
    try:
        await _feed(request, boundary, parts)
    except FormParserError as error:
        raise InvalidRequestError(f"The multipart body is malformed: {error}.") from None
    if not parts.is_complete:
        raise InvalidRequestError("The multipart body is cut short.")
    return parts.images, parts.texts


async def _feed(request: Request, boundary: bytes, parts: _Parts) -> None:
    parser = MultipartParser(
        boundary,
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
