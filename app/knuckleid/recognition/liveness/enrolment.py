"""A live enrolment: the hand takes both poses, and the best frames of each are kept."""

from dataclasses import dataclass, replace

from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.enrolling import fault_for_enrolment
from knuckleid.recognition.liveness.arrival import Arrival, Guidance
from knuckleid.recognition.liveness.challenge import Prompt
from knuckleid.recognition.liveness.poses import POSES
from knuckleid.recognition.liveness.readings import SPREADS, sign_of_pose
from knuckleid.recognition.liveness.tracking import TrackedFrame, Tracker
from knuckleid.recognition.pipeline import Shot


@dataclass(frozen=True)
class Sitting:
    """An enroller watches, so nothing is timed."""

    hold: float = 0.6  # seconds in each pose, over which the sharpest frame is chosen
    holds: int = 3  # there, back and there again, so that no pose rests on a hand still arriving


SITTING = Sitting()


class LiveEnrolment:
    def __init__(self) -> None:
        self._tracker, self._arrival = Tracker(), Arrival()
        self._sign = 0  # of the pose that is asked for; none before a hand has arrived
        self._kept: list[TrackedFrame] = []
        self._best: TrackedFrame | None = None
        self._held_since = 0.0

    def feed(self, content: bytes, at: float) -> Guidance | list[Shot]:
        frame = self._tracker.follow(content)
        if frame is None:  # whoever comes next may be somebody else
            self._sign, self._kept, self._best = 0, [], None
        if not self._sign and (guidance := self._arrival.wait(frame, at)):
            return guidance
        assert frame
        self._sign = self._sign or sign_of_pose(frame.spread)
        reason = self._hold(frame, at) if self._is_in_pose(frame) else None
        if len(self._kept) == SITTING.holds:
            shots = {frame.shot.capture.digest: frame.shot for frame in self._kept}
            return [replace(shot, position=nth) for nth, shot in enumerate(shots.values())]
        prompt = Prompt.SPREAD if self._sign > 0 else Prompt.TOGETHER
        return Guidance(prompt, reason, len(self._kept) / SITTING.holds)

    def _is_in_pose(self, frame: TrackedFrame) -> bool:
        is_in_pose = not self._kept or (
            self._sign * (frame.spread - self._kept[-1].spread) > POSES.least_spread
        )
        self._best = self._best if is_in_pose else None
        return is_in_pose

    def _hold(self, frame: TrackedFrame, at: float) -> Retake | None:
        """Keep the sharpest frame once the pose has been held, or say what is wrong with it."""
        if self._best is None:
            self._best, self._held_since = frame, at
        is_further = self._sign * (frame.spread - self._best.spread) > SPREADS.left
        if is_further or frame.sharpness > self._best.sharpness:
            self._best = frame
        if at < self._held_since + SITTING.hold:
            return None
        best, self._best = self._best, None
        if (fault := fault_for_enrolment(best.shot.capture)) is None:
            self._kept.append(best)
            self._sign = -self._sign
        return fault
