"""A caller's arguments, checked and turned into the parts of a request."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Annotated, Any
from urllib.parse import quote

from pydantic import Field, TypeAdapter, ValidationError

from knuckleid.errors import ImageTooLargeError, InvalidRequestError, RequestTooLargeError
from knuckleid.image_limits import (
    MAX_FRAME_BYTES,
    MAX_IMAGE_BYTES,
    require_image_size,
    require_request_size,
)
from knuckleid.schemas import MAX_IMAGES, Card, GalleryName, Id, Input, SubjectId
from knuckleid.schemas.fields import KeyName
from knuckleid.schemas.members import require_list_size

Image = bytes | bytearray | memoryview | str | os.PathLike[str] | IO[bytes]
Images = Image | list[Any] | tuple[Image, ...]
ListFile = bytes | str | os.PathLike[str]

_LIST_SECONDS = 300  # the service is silent while it reads a long list


class Segment:
    """Makes a value one segment of a path. Unchecked, an id like `..` would name another route."""

    def __init__(self, kind: Any, rule: str) -> None:
        self._adapter, self._rule = TypeAdapter[object](kind), rule

    def __call__(self, value: str | int) -> str:
        try:
            return quote(str(self._adapter.validate_python(value)), safe="")
        except ValidationError:
            raise InvalidRequestError(f"{value!r} is not {self._rule}.") from None


number = Segment(Id, "an id: a whole number from 1")
gallery_name = Segment(GalleryName, "a gallery's name: up to 64 letters, digits, - and _")
card_name = Segment(Card, "a card: text of up to 64 characters, with no / and not rounded")
door_name = Segment(
    Annotated[KeyName, Field(pattern=r"[^.]")], "a door's name: 1 to 200 characters, not dots alone"
)
subject_name = Segment(
    SubjectId, "a subject id: 1 to 128 characters, no / or control character, not dots alone"
)


def fields_of(kind: type[Input], **values: object) -> dict[str, Any]:
    """The given fields alone, as JSON: those that are left out must stay as they are."""
    try:
        return kind.model_validate(values).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        raise InvalidRequestError.listing(error.errors()) from None


def list_request(kind: type[Input], file: ListFile, **options: object) -> dict[str, Any]:
    """The body and the query of a request that sends a member list."""
    require_list_size(len(file) if isinstance(file, bytes) else Path(file).stat().st_size)
    given = {name: value for name, value in options.items() if value is not None}
    content = file if isinstance(file, bytes) else Path(file).read_bytes()
    return {"content": content, "params": fields_of(kind, **given), "timeout": _LIST_SECONDS}


def image_parts(images: Sequence[Images]) -> list[tuple[str, bytes]]:
    """The form's parts, as bytes: a retry sends the same, and no file's name is sent."""
    flat = [one for each in images for one in (each if isinstance(each, list | tuple) else [each])]
    if not flat:
        raise InvalidRequestError("Give at least one image.")
    if len(flat) > MAX_IMAGES:
        raise RequestTooLargeError(f"A request may hold at most {MAX_IMAGES} images.")
    contents = [read_image(image) for image in flat]
    for position, content in enumerate(contents):
        require_image_size(len(content), image=position)
    require_request_size(sum(map(len, contents)))
    return [("image", content) for content in contents]


def frame_content(frame: Image) -> bytes:
    if len(content := read_image(frame)) > MAX_FRAME_BYTES:
        raise ImageTooLargeError(f"A frame may have at most {MAX_FRAME_BYTES >> 20} MB.")
    return content


def read_image(image: Image) -> bytes:
    """The image's bytes. A file that is too large is read only to one byte past the limit."""
    if isinstance(image, bytes | bytearray | memoryview):
        return bytes(image)
    if isinstance(image, str | os.PathLike):
        with Path(image).open("rb") as file:
            return read_image(file)
    if not hasattr(image, "read") or not isinstance(image.read(0), bytes):
        kind = type(image).__name__
        raise TypeError(f"An image is a path, bytes or a file in binary mode, not {kind}.")
    if hasattr(image, "seekable") and image.seekable():
        image.seek(0)  # a buffer that was just written stands at its end
    content = bytearray()
    while chunk := image.read(min(1 << 20, MAX_IMAGE_BYTES + 1 - len(content))):
        content += chunk
    return bytes(content)
