"""Asks for moves at times that nobody can foresee, and times the fingers that follow them."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from knuckleid.recognition.liveness.readings import (
    SPREADS,
    Reading,
    keeps_its_shape,
    levels_of,
    passes_between,
    range_of,
    sign_of_pose,
)


class Prompt(StrEnum):
    SHOW = "show"
    TOGETHER = "together"
    SPREAD = "spread"


class Failure(StrEnum):
    """Why a presentation was not live."""

    EARLY = "moved_unasked"
    LATE = "did_not_follow"
    LOST = "hand_left"
    RIGID = "moved_as_a_sheet"
    JUMPED = "no_pose_between"
    OTHER_HAND = "another_hand_moved"


@dataclass(frozen=True)
class Timing:
    """In seconds. A person reacts in 0.25 to 0.9 and moves in 0.3 to 0.8."""

    still: float = 0.1  # before the first prompt; a hand that is still opening would seem early
    earliest: float = 0.25  # from a prompt to the first frame that has left the pose
    latest: float = 1.35  # to the last frame that has not
    longest: float = 2.3  # and to a move that is plain
    pause: float = 0.2  # from the start of a move to the next prompt, at least
    finishing: float = 0.8  # the longest that a move goes on
    # A challenge is a row of beats, and a coin makes each a move or a hold. A hold is as long as
    # the window in which a move counts, so each beat halves a recording's chance.
    hold: float = 1.2
    jitter: float = 0.05
    beats: int = 3  # with a fourth, the median would pass four seconds
    further_holds: int = 3  # before each further move there are fewer than so many


TIMING = Timing()


class Challenge:
    def __init__(self, first: Reading, chance: random.Random) -> None:
        self._chance = chance
        self._sign = sign_of_pose(first.spread)  # of the pose that is held
        self._may_be_other_pose = abs(first.spread - SPREADS.half_open) < SPREADS.unclear
        self._readings, self._held_from = [first], 0
        self._onsets: list[int] = []  # the last reading before each move
        self._asked_at: float | None = None
        self._begin(first.at - TIMING.still)

    @property
    def prompt(self) -> Prompt:
        is_spread = (self._sign > 0) == (self._asked_at is None)
        return Prompt.SPREAD if is_spread else Prompt.TOGETHER

    @property
    def progress(self) -> float:
        return len(self._onsets) / (self._moves + bool(self._holds[-1]))

    @property
    def is_near_its_end(self) -> bool:
        """Both poses have been taken, and the last move or the last hold is awaited."""
        now, left = self._readings[-1].at, self._moves - len(self._onsets)
        if not self._onsets or left > 1:
            return False
        if left:
            return self._asked_at is not None and now > self._asked_at
        return now > self._readings[self._onsets[-1]].at + TIMING.finishing

    @property
    def is_done(self) -> bool:
        if len(self._onsets) < self._moves:
            return False
        *_, before, last = self._readings
        is_past_middle = self._sign * (last.spread - sum(self.range) / 2) > 0
        is_resting = abs(last.spread - before.spread) < SPREADS.left / 2
        if self._holds[-1]:
            end = self._due - TIMING.hold + TIMING.latest
            return last.at > end + (0 if is_past_middle and is_resting else TIMING.pause)
        # The only move must go all the way, since no other shows the pose that it leads to.
        has_arrived = is_past_middle and (is_resting or self._moves > 1)
        return has_arrived or last.at > self._readings[self._onsets[-1]].at + TIMING.finishing

    @property
    def range(self) -> tuple[float, float]:
        return range_of([each.spread for each in self._readings])

    @property
    def fault_of_moves(self) -> Failure | None:
        if not keeps_its_shape(self._readings):
            return Failure.RIGID
        return None if passes_between(self._readings) else Failure.JUMPED

    def lengthen(self, moves: int, *, at_once: bool = False) -> None:
        """Ask for further moves, once it is done."""
        most = 1 if at_once else TIMING.further_holds
        self._holds[-1:] = [*(self._chance.randrange(most) for _ in range(moves)), 0]
        self._due = self._readings[-1].at + self._wait()

    def observe(
        self, reading: Reading, looks_like: Callable[[float], bool] = lambda _: False
    ) -> Failure | None:
        """`looks_like` tells whether its frame shows the same pose as one with that spread."""
        self._readings.append(reading)
        if (onset := self._onset()) is not None:
            failure, held = self._count_move(onset), self._readings[onset]
            if failure is not Failure.EARLY or not looks_like(held.spread):
                return failure
            # Only the landmarks have moved.
            self._readings[onset:] = [held._replace(at=it.at) for it in self._readings[onset:]]
        if self._asked_at is None:
            if reading.at >= self._due and len(self._onsets) < self._moves:
                self._asked_at = reading.at
        elif reading.at > self._asked_at + TIMING.longest:
            if self._onsets or not self._may_be_other_pose:
                return Failure.LATE
            # The fingers may be as far that way as they go. A recording fits one way only.
            self._sign, self._may_be_other_pose = -self._sign, False
            self._held_from = len(self._readings) - 1
            self._begin(reading.at)
        return None

    @property
    def _moves(self) -> int:
        return len(self._holds) - 1

    def _begin(self, at: float) -> None:
        self._holds = [0]  # before each move, and after the last
        for _ in range(TIMING.beats):
            if self._chance.getrandbits(1):
                self._holds.append(0)
            else:
                self._holds[-1] += 1
        if not self._moves:
            self._holds.append(0)
        self._asked_at, self._due = None, at + self._wait()

    def _onset(self) -> int | None:
        """The last reading in the held pose, if the fingers have plainly moved out of it."""
        held = [self._sign * each.spread for each in self._readings[self._held_from :]]
        level = max(levels_of(held)[SPREADS.settling :] or held[-1:])
        if max(held[-2:]) > level - SPREADS.moved:
            return None
        return self._held_from + max(i for i, x in enumerate(held) if x > level - SPREADS.left)

    def _count_move(self, onset: int) -> Failure | None:
        last_held, first_moved = self._readings[onset : onset + 2]
        if self._asked_at is None or first_moved.at < self._asked_at + TIMING.earliest:
            return Failure.EARLY
        if last_held.at > self._asked_at + TIMING.latest:
            return Failure.LATE
        self._onsets.append(onset)
        self._sign, self._held_from, self._asked_at = -self._sign, onset + 1, None
        self._due = last_held.at + TIMING.pause + self._wait()
        return None

    def _wait(self) -> float:
        return self._holds[len(self._onsets)] * TIMING.hold + self._chance.uniform(0, TIMING.jitter)
