"""What the client and the image reader both refuse."""

from knuckleid.errors import ImageTooLargeError, RequestTooLargeError

MAX_IMAGE_BYTES = 25 * 1024 * 1024
MAX_REQUEST_BYTES = 64 * 1024 * 1024  # of all its images
MAX_FRAME_BYTES = 2 * 1024 * 1024  # of a live presentation
MAX_FRAME_SIZE = 1920, 1080


def require_image_size(size: int, **facts: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise ImageTooLargeError(f"The file is larger than {MAX_IMAGE_BYTES >> 20} MB.", **facts)


def require_request_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise RequestTooLargeError(
            f"The images are larger than {MAX_REQUEST_BYTES >> 20} MB together. Send fewer at once."
        )
