"""Waits for a hand that is fit to match and holds still, and says what to do meanwhile."""

from dataclasses import dataclass

from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.challenge import TIMING, Prompt
from knuckleid.recognition.liveness.readings import SPREADS, Reading
from knuckleid.recognition.liveness.tracking import TrackedFrame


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

    def wait(self, frame: TrackedFrame | None, at: float) -> Guidance | None:
        """None once the hand is ready."""
        if frame is None:
            self._still_since = None
            return Guidance(Prompt.SHOW, Retake.NO_HAND)
        since = self._still_since
        if since is None or abs(frame.spread - since.spread) > SPREADS.left:
            since = self._still_since = frame.reading(at)
        if at < since.at + TIMING.still:
            return Guidance(Prompt.SHOW)
        retake = frame.shot.capture.retake
        return Guidance(Prompt.SHOW, retake) if retake else None
