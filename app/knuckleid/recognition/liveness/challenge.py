"""Asks for moves at times that nobody can foresee, and times the fingers that follow them."""

import random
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
    latest: float = 1.2  # to the last frame that has not
    longest: float = 2.3  # and to a move that is plain
    pause: float = 0.2  # from the start of a move to the next prompt, at least
    finishing: float = 0.8  # the longest that a move goes on
    # A prompt comes so many slots later still. A slot is as long as the window in which a move
    # counts, so a recording that fits one wait fits no other.
    slot: float = 1.1
    jitter: float = 0.05
    # The slots before each move, and their chances. Over half take less than four seconds, and
    # none is likelier than one in five.
    patterns: tuple[tuple[tuple[int, ...], float], ...] = (
        ((0, 1), 0.19),
        ((1, 0), 0.19),
        ((0, 0, 0), 0.19),
        ((1, 1), 0.1075),
        ((0, 2), 0.1075),
        ((2, 0), 0.1075),
        ((0, 0, 1), 0.1075),
    )
    further_slots: int = 3  # each further move has one of so many waits


TIMING = Timing()


class Challenge:
    def __init__(self, first: Reading, chance: random.Random) -> None:
        self._chance = chance
        patterns, weights = zip(*TIMING.patterns, strict=True)
        self._slots: list[int] = list(chance.choices(patterns, weights)[0])
        self._sign = sign_of_pose(first.spread)  # of the pose that is held
        self._readings, self._held_from = [first], 0
        self._onsets: list[int] = []  # the last reading before each move
        self._asked_at: float | None = None
        self._due = first.at - TIMING.still + self._wait()

    @property
    def prompt(self) -> Prompt:
        is_spread = (self._sign > 0) == (self._asked_at is None)
        return Prompt.SPREAD if is_spread else Prompt.TOGETHER

    @property
    def progress(self) -> float:
        return len(self._onsets) / len(self._slots)

    @property
    def awaits_last_move(self) -> bool:
        """Its prompt has gone out, with the reply to an earlier frame."""
        is_asked = self._asked_at is not None and self._readings[-1].at > self._asked_at
        return is_asked and len(self._onsets) == len(self._slots) - 1

    @property
    def is_done(self) -> bool:
        """Every move has been made, and the last has gone half of the way."""
        if len(self._onsets) < len(self._slots):
            return False
        last, onset = self._readings[-1], self._readings[self._onsets[-1]]
        is_past_middle = self._sign * (last.spread - sum(self.range) / 2) > 0
        return is_past_middle or last.at > onset.at + TIMING.finishing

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
        most = 1 if at_once else TIMING.further_slots
        self._slots += [self._chance.randrange(most) for _ in range(moves)]
        self._due = self._readings[-1].at + self._wait()

    def observe(self, reading: Reading) -> Failure | None:
        self._readings.append(reading)
        if (onset := self._onset()) is not None:
            return self._count_move(onset)
        if self._asked_at is not None:
            return Failure.LATE if reading.at > self._asked_at + TIMING.longest else None
        if reading.at >= self._due and len(self._onsets) < len(self._slots):
            self._asked_at = reading.at
        return None

    def _onset(self) -> int | None:
        """The last reading in the held pose, if the fingers have plainly moved out of it."""
        held = [self._sign * each.spread for each in self._readings[self._held_from :]]
        level = max(levels_of(held))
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
        slots = self._slots[len(self._onsets) :] or [0]
        return slots[0] * TIMING.slot + self._chance.uniform(0, TIMING.jitter)
