"""What every live presentation has: a key that must stay valid, frames, and an end in time."""

import time
from abc import ABC, abstractmethod

from knuckleid.errors import ImageTooLargeError, UnsupportedMediaError
from knuckleid.image_limits import MAX_FRAME_SIZE
from knuckleid.recognition.capture.cost import plain_pixels
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.presentation import Guidance
from knuckleid.schemas.live import LiveReply
from knuckleid.services.access import Access, admit
from knuckleid.services.models.indexes import Indexes

KEY_CHECK_SECONDS = 1  # how soon a revocation ends a presentation


class Session(ABC):
    """One presentation. Its methods block, and one thread at a time may call them."""

    def __init__(self, access: Access, digest: bytes, indexes: Indexes) -> None:
        self.access, self.indexes, self._digest = access, indexes, digest
        self._seconds = access.installation.settings.live_seconds
        self._checked_at = time.monotonic()
        self._deadline = self._checked_at + self._seconds
        self._has_prompted = False
        self._last_fault = Retake.NO_HAND

    def feed(self, frame: bytes, at: float) -> LiveReply:
        """`at` is when the frame arrived, by `time.monotonic`."""
        if at > self._checked_at + KEY_CHECK_SECONDS:
            self.check_key()
        if at > self._deadline:
            return self._run_out(self._last_fault)
        _require_frame(frame)
        found = self._step(frame, at)
        return self._guide(found, at) if isinstance(found, Guidance) else found

    def note_reply(self, frame_at: float, at: float) -> None:  # noqa: B027
        """A frame's reply is ready, by the clock that `feed` is given. It does not block."""

    def check_key(self) -> Access:
        """Read the key, its gallery and its door again."""
        self.access = admit(self.access.installation, self._digest, self.access.gallery.name)
        self._checked_at = time.monotonic()
        return self.access

    @abstractmethod
    def abandon(self) -> LiveReply | None:
        """End it before its last reply. Returns what was put on record, if anything was."""

    @abstractmethod
    def _step(self, frame: bytes, at: float) -> Guidance | LiveReply: ...

    @abstractmethod
    def _run_out(self, fault: Retake) -> LiveReply:
        """End it for lack of time. `fault` is the last that a frame had."""

    def _guide(self, guidance: Guidance, at: float) -> LiveReply:
        reply = LiveReply.model_validate(guidance)
        self._last_fault = guidance.reason or self._last_fault
        if reply.prompt != "show" and not self._has_prompted:  # a late hand gets the whole time
            self._has_prompted, self._deadline = True, at + self._seconds
        return reply


def _require_frame(content: bytes) -> None:
    """Frames are decoded in the server's own process, so each must be known to be cheap."""
    if (pixels := plain_pixels(content)) is None:
        raise UnsupportedMediaError("A frame must be an ordinary JPEG, as a camera gives it.")
    width, height = MAX_FRAME_SIZE
    if pixels > width * height:
        raise ImageTooLargeError(f"A frame may have as many pixels as {width}x{height}.")
