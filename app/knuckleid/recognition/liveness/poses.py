"""Keeps the sharpest frame of each pose, and tells whether those poses are one living hand's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from knuckleid.recognition.liveness.challenge import Failure
from knuckleid.recognition.liveness.readings import SPREADS
from knuckleid.recognition.liveness.tracking import TrackedFrame


@dataclass(frozen=True)
class Poses:
    """Spreads are those of `Reading`."""

    bin_width: float = 0.04  # of the spread; one frame is kept for each
    least_spread: float = 0.2  # between the frames that match; hands that open wide give 0.4 to 0.9
    # A hand's opening grows less than its spread. Where it grows more, a landmark has jumped.
    slack: float = 0.13
    # Among many frames of a print, a ring or clutter misleads the model in a few. A second look
    # at those found up to 0.26, and at hands that opened 0.33 or more.
    least_second_spread: float = 0.27
    tries: int = 3  # frames of a pose that may be matched, since motion blurs some


POSES = Poses()


class ByPose(NamedTuple):
    """For each pose, its sharpest frames, the best first."""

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

    def by_pose(self, low: float, high: float) -> ByPose:
        margin = SPREADS.between * (high - low)
        poses = ByPose([], [], [])
        for frame in sorted(self._frames.values(), key=lambda each: -each.sharpness):
            poses[(frame.spread > low + margin) + (frame.spread >= high - margin)].append(frame)
        return ByPose(*(frames[: POSES.tries] for frames in poses))


def first_usable(frames: list[TrackedFrame]) -> TrackedFrame | None:
    return next((frame for frame in frames if frame.shot.probes), None)


def fault_of_poses(
    poses: ByPose, is_same_hand: Callable[[TrackedFrame, bool], bool]
) -> Failure | None:
    """`is_same_hand` is also told whether the frame was taken in motion."""
    together = (frame for frame in poses.together if is_same_hand(frame, False))
    spread = (frame for frame in poses.spread if is_same_hand(frame, False))
    closed, opened = next(together, None), next(spread, None)
    if closed is None or opened is None:
        return Failure.OTHER_HAND
    if not _has_opened(closed, opened):
        # The sharpest frames need not be the farthest apart.
        closed = min([closed, *together], key=lambda frame: frame.spread)
        opened = max([opened, *spread], key=lambda frame: frame.spread)
        if not _has_opened(closed, opened):
            return Failure.RIGID
    return None if any(is_same_hand(frame, True) for frame in poses.between) else Failure.JUMPED


def _has_opened(closed: TrackedFrame, opened: TrackedFrame) -> bool:
    spread, opening = opened.spread - closed.spread, opened.opening - closed.opening
    return (
        spread > POSES.least_spread
        and SPREADS.least_opening < opening < spread + POSES.slack
        and opened.second_spread - closed.second_spread > POSES.least_second_spread
    )
