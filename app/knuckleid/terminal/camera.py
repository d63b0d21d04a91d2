"""The camera: a thread that keeps up with its source, and holds only the newest frame."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from knuckleid.terminal.motion import MotionDetector, Pixels, sample
from knuckleid.terminal.sources import CameraError, Source

_RESTING_INTERVAL = 0.25  # seconds between the frames that are looked at while nothing goes on
_MOST_AGE = 0.5  # seconds, of a frame that is handed out
_RECONNECT_SECONDS = 1
# A video codec repeats a quiet scene exactly, but only from one key frame to the next.
_REPEATED_SECONDS, _FROZEN_SECONDS, _HOPELESS_SECONDS = 3, 10, 60
_LONG_SIDE, _SHORT_SIDE, _JPEG_QUALITY = 1280, 960, 85  # of what is sent


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    at: float  # by the monotonic clock

    def jpeg(self) -> bytes:
        pixels, (short, long) = self.pixels, sorted(self.pixels.shape[:2])
        factor = min(_LONG_SIDE / long, _SHORT_SIDE / short)
        if factor < 1:
            pixels = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)  # type: ignore[assignment]
        return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()


class Camera:
    """Reads its source within a `with` block, and reconnects by itself.

    `report` is told what is wrong with it, or None once it works.
    """

    def __init__(self, source: Source, report: Callable[[str | None], object]) -> None:
        source.require_possible()
        self.source, self._report = source, report
        self.moved_at = 0.0  # when it last saw motion
        self.has_played = False  # its file, to the end
        self._newest: Frame | None = None
        self._sample, self._changed_at = np.empty(0, np.uint8), 0.0
        self._motion = MotionDetector()
        self._is_attentive = False
        self._news, self._stop = threading.Condition(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()  # OpenCV aborts a process that exits while it reads

    @property
    def has_ended(self) -> bool:
        return self._stop.is_set()

    def wait_for_motion(self, after: float, seconds: float) -> bool:
        with self._news:
            return self._news.wait_for(lambda: self.moved_at > after, seconds)

    @contextmanager
    def attentive(self) -> Iterator[None]:
        """Convert every frame, and not just a few a second."""
        self._is_attentive = True
        try:
            yield
        finally:
            self._is_attentive = False

    def frame(self, after: float = 0, seconds: float = 1) -> Frame | None:
        """The newest frame, once it is later than `after`. None if no fresh one comes in time."""

        def fresh() -> Frame | None:
            newest = self._newest
            is_fresh = newest and newest.at > max(after, time.monotonic() - _MOST_AGE)
            return newest if is_fresh else None

        with self._news:
            return self._news.wait_for(fresh, seconds)

    def _run(self) -> None:
        try:
            while not self._stop.is_set():
                try:
                    self._read()
                    self.has_played = self.source.is_file
                except CameraError as error:
                    self._newest = None
                    self._report(str(error))
                if self.source.is_file:
                    return
                self._stop.wait(_RECONNECT_SECONDS)
        finally:
            self._stop.set()

    def _read(self) -> None:
        with self.source.opened() as capture:
            opened_at, looked_at = time.monotonic(), 0.0
            for at in self.source.arrivals(capture):
                if self._stop.is_set() or at - max(self._changed_at, opened_at) > _HOPELESS_SECONDS:
                    return
                if self._is_attentive or at - looked_at >= _RESTING_INTERVAL:
                    is_converted, pixels = capture.retrieve()
                    if is_converted:
                        self._look_at(Frame(np.asarray(pixels, np.uint8), at))
                        looked_at = at

    def _look_at(self, frame: Frame) -> None:
        sampled = sample(frame.pixels)
        if self.source.is_file or not np.array_equal(sampled, self._sample):
            self._sample, self._changed_at = sampled, frame.at
        unchanged = frame.at - self._changed_at
        is_frozen = unchanged > _FROZEN_SECONDS
        self._report(f"The picture of the camera {self.source} is frozen." if is_frozen else None)
        with self._news:
            self._newest = frame if unchanged < _REPEATED_SECONDS else None
            if self._motion.sees_motion(sampled):
                self.moved_at = frame.at
            self._news.notify_all()
