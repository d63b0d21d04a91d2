"""Opening a USB camera, a stream or a file with OpenCV, and reading it in real time."""

import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2

from knuckleid.errors import SetupError

_OPEN_SECONDS, _READ_SECONDS = 10, 2
_SETTLING_SECONDS = 0.3  # for the frames that piled up while it was opened, or are badly exposed
_USB_SIZE = 1280, 720
_MOST_LAG = 1.0  # seconds by which a stream's frames may fall behind before they count as old
_CLOCK_DRIFT = 0.001  # how much slower a camera's clock may run
# Over UDP, lost packets smear the picture. By default FFmpeg studies a stream for five seconds.
_FFMPEG_OPTIONS = "rtsp_transport;tcp|analyzeduration;200000|fpsprobesize;0"


class CameraError(SetupError):
    """The camera cannot be opened, or has stopped giving new frames."""


@dataclass(frozen=True)
class Source:
    """A device's number or path, a stream's URL, or a file. It prints without its secrets."""

    address: str = field(repr=False)

    def __str__(self) -> str:
        """Only the scheme and the host, since cameras take passwords in paths and queries too."""
        scheme, is_url, rest = self.address.partition("://")
        if not is_url:
            return self.address.rpartition("@")[2].partition("?")[0]
        if re.match(r"[^/?#]*[/?#].*@", rest):  # that @ may end the password, or be within one
            return f"{scheme}://..."
        return f"{scheme}://{re.split('[/?#]', rest.rpartition('@')[2])[0]}"

    @cached_property
    def is_file(self) -> bool:
        return "://" not in self.address and Path(self.address).is_file()

    @property
    def is_device(self) -> bool:
        return self.address.isdecimal() or self.address.startswith("/dev/")

    def require_possible(self) -> None:
        if not (self.is_device or "://" in self.address or Path(self.address).exists()):
            raise CameraError(f"The camera {self} is no device, no URL and no file.")

    @contextmanager
    def opened(self) -> Iterator[cv2.VideoCapture]:
        # Both libraries would print the address, with its password.
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", _FFMPEG_OPTIONS)
        capture = self._open_device() if self.is_device else self._open_stream()
        try:
            if not capture.isOpened():
                raise CameraError(f"The camera {self} cannot be opened. {self._advice}")
            yield capture
        finally:
            capture.release()

    def arrivals(self, capture: cv2.VideoCapture) -> Iterator[float]:
        """Grab each frame as it comes, and yield the time at which it was new."""
        return _played(capture) if self.is_file else self._streamed(capture)

    def _streamed(self, capture: cv2.VideoCapture) -> Iterator[float]:
        has_clock = self.address.lower().startswith("rtsp")  # MJPEG has no time stamps
        least_delay, opened = math.inf, time.monotonic()
        last = opened
        # After a timeout, FFmpeg still hands out the frame that it was holding back.
        while capture.grab() and (now := time.monotonic()) - last < _READ_SECONDS:
            delay = now - _time_stamp(capture)
            least_delay, last = min(least_delay + _CLOCK_DRIFT * (now - last), delay), now
            if has_clock and delay - least_delay > _MOST_LAG:
                raise CameraError(f"The camera {self} has fallen behind. Lower its size or rate.")
            if now - opened > _SETTLING_SECONDS:
                yield now
        raise CameraError(f"The camera {self} has stopped sending.")

    @property
    def _advice(self) -> str:
        if self.is_file:
            return "The file is no video."
        if self.is_device:
            return "Plug it in, stop other programs that use it, and join the group `video`."
        return "Check that it is on, and its address, path, user and password."

    def _open_device(self) -> cv2.VideoCapture:
        address = self.address
        capture = cv2.VideoCapture(
            f"/dev/video{address}" if address.isdecimal() else address, cv2.CAP_V4L2
        )
        capture.set(
            cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
        )  # USB 2 is too slow for raw
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, _USB_SIZE[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _USB_SIZE[1])
        return capture

    def _open_stream(self) -> cv2.VideoCapture:
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 1000 * _OPEN_SECONDS,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: 1000 * _READ_SECONDS,
            cv2.CAP_PROP_N_THREADS: 1,  # each further thread delays the picture by a frame
        }
        flat = [number for option in options.items() for number in option]
        return cv2.VideoCapture(self.address, cv2.CAP_FFMPEG, flat)


def _played(capture: cv2.VideoCapture) -> Iterator[float]:
    """A file's frames, at its own pace."""
    began = time.monotonic()
    while capture.grab():
        time.sleep(max(0, began + _time_stamp(capture) - time.monotonic()))
        yield time.monotonic()


def _time_stamp(capture: cv2.VideoCapture) -> float:
    return capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
