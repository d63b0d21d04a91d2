"""What the client and the image reader both refuse."""

from knuckleid.errors import ImageTooLargeError

MAX_IMAGE_BYTES = 25 * 1024 * 1024


def require_image_size(size: int, **facts: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise ImageTooLargeError(f"The file is larger than {MAX_IMAGE_BYTES >> 20} MB.", **facts)
