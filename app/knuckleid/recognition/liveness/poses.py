"""Keeps the sharpest frame of each pose, and tells whether those poses are one living hand's."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from knuckleid.recognition.liveness.challenge import Failure
from knuckleid.recognition.liveness.readings import bounds_between
from knuckleid.recognition.liveness.sheets import misfit
from knuckleid.recognition.liveness.tracking import TrackedFrame


@dataclass(frozen=True)
class Poses:
    """Spreads are those of `Reading`."""

    bin_width: float = 0.04  # of the spread; one frame is kept for each
    least_spread: float = 0.2  # between the frames that match; hands that open wide give 0.4 to 0.9
    # Among many frames of a print, a ring or clutter misleads the landmarks in a few, so the pixels
    # have the last word. Views of one sheet leave a misfit of about 0.06, or 0.1 if it is cut out.
    least_misfit: float = 0.2  # between the two poses; hands give 0.23 to 0.6
    least_misfit_between: float = 0.11  # of a pose in between with either
    # That with the nearer pose over that with the farther. Two prints mostly give under 0.3.
    least_balance: float = 0.38
    tries: int = 3  # frames of a pose that may be matched, since motion blurs some


POSES = Poses()


class ByPose(NamedTuple):
    """For each pose, its best frames first: the sharpest, and in between the most central."""

    together: list[TrackedFrame]
    between: list[TrackedFrame]
    spread: list[TrackedFrame]


class Album:
    def __init__(self) -> None:
        self._frames: dict[int, TrackedFrame] = {}

    def add(self, frame: TrackedFrame) -> None:
        for kept in self._frames.values():
            kept.drop_pixels()
        place = round(frame.spread / POSES.bin_width)
        if place not in self._frames or frame.sharpness > self._frames[place].sharpness:
            self._frames[place] = frame

    def repeats(self, frame: TrackedFrame, spread: float) -> bool:
        """Whether the frame's pixels show the pose of the kept one that has about that spread."""
        kept = min(self._frames.values(), key=lambda each: abs(each.spread - spread))
        return misfit(kept, frame) < POSES.least_misfit_between

    def by_pose(self, low: float, high: float) -> ByPose:
        lower, upper = bounds_between(low, high)
        poses = ByPose([], [], [])
        for frame in sorted(self._frames.values(), key=lambda each: -each.sharpness):
            poses[(frame.spread > lower) + (frame.spread >= upper)].append(frame)
        poses.between.sort(key=lambda frame: abs(frame.spread - (low + high) / 2))
        return ByPose(*(frames[: POSES.tries] for frames in poses))


def first_usable(frames: list[TrackedFrame]) -> TrackedFrame | None:
    return next((frame for frame in frames if frame.shot.probes), None)


def fault_of_poses(
    poses: ByPose, is_same_hand: Callable[[TrackedFrame, bool], bool]
) -> Failure | None:
    """`is_same_hand` is also told whether the frame was taken in motion."""
    closed, opened = (
        next((frame for frame in outermost_first if is_same_hand(frame, False)), None)
        for outermost_first in (
            sorted(poses.together, key=lambda frame: frame.spread),
            sorted(poses.spread, key=lambda frame: -frame.spread),
        )
    )
    if closed is None or opened is None:
        return Failure.OTHER_HAND
    if (
        opened.spread - closed.spread < POSES.least_spread
        or misfit(closed, opened) < POSES.least_misfit
    ):
        return Failure.RIGID
    ends = (median(frame.opening for frame in frames) for frames in (poses.together, poses.spread))
    lower, upper = bounds_between(*ends)
    between = (it for it in poses.between if lower < it.opening < upper and is_same_hand(it, True))
    return None if any(_is_third_pose(each, closed, opened) for each in between) else Failure.JUMPED


def _is_third_pose(frame: TrackedFrame, closed: TrackedFrame, opened: TrackedFrame) -> bool:
    nearer, farther = sorted(misfit(frame, end) for end in (closed, opened))
    return nearer > max(POSES.least_misfit_between, POSES.least_balance * farther)
