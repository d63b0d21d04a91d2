"""Waits for a hand that is fit to match and holds still, and says what to do meanwhile."""

from dataclasses import dataclass

from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.challenge import SPREADS, Prompt, Reading
from knuckleid.recognition.liveness.tracking import Frame


@dataclass(frozen=True)
class Waiting:
    """In seconds."""

    still: float = 0.1  # a hand that is still opening as it arrives would seem to move unasked
    patience: float = 1  # a poor picture gets advice for so long, and then serves as it is


WAITING = Waiting()


@dataclass(frozen=True)
class Guidance:
    prompt: Prompt
    reason: Retake | None = None
    progress: float = 0

    @property
    def advice(self) -> str | None:
        return self.reason.advice if self.reason else None


class Arrival:
    def __init__(self) -> None:
        self._still_since: Reading | None = None
        self._usable_since: float | None = None

    def wait(self, frame: Frame | None, at: float) -> Guidance | None:
        """None once the hand is ready."""
        if frame is None:
            self._still_since = self._usable_since = None
            return Guidance(Prompt.SHOW, Retake.NO_HAND)
        since = self._still_since
        if since is None or abs(frame.spread - since.spread) > SPREADS.left:
            since = self._still_since = Reading(at, frame.spread)
        if at < since.at + WAITING.still:
            return Guidance(Prompt.SHOW)
        found = frame.shot.capture
        if found.retake:
            return Guidance(Prompt.SHOW, found.retake)
        self._usable_since = self._usable_since or at
        if found.doubt and at < self._usable_since + WAITING.patience:
            return Guidance(Prompt.SHOW, found.doubt)
        return None
