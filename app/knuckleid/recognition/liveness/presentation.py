"""One presentation of a hand, from its first frame to one ending."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from knuckleid.recognition.capture.landmarks.grades import GOOD
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.liveness.arrival import Arrival, Guidance
from knuckleid.recognition.liveness.challenge import Challenge, Failure, Prompt
from knuckleid.recognition.liveness.enrolment import LiveEnrolment
from knuckleid.recognition.liveness.poses import Album, fault_of_poses, first_usable
from knuckleid.recognition.liveness.tracking import TrackedFrame, Tracker
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.pipeline import Recognition, Shot, doubt_about, match_shots

__all__ = ["Ending", "Failure", "Guidance", "LiveEnrolment", "Presentation", "Prompt", "Terms"]


@dataclass(frozen=True)
class Patience:
    """What a presentation allows, and what it asks of someone who has failed."""

    longest_loss: float = 0.7  # seconds without the hand, once the prompts have begun
    longest_delay: float = 1.5  # of a busy service's reply, for which the client has to wait
    second_chances: int = 3  # further moves, while the poses do not yet prove a living hand
    moves_per_failure: int = 2  # each cuts a recording's chance to a third
    most_further_moves: int = 4
    # The chances that another hand passes for the matched one: in a pose, and in motion.
    pose_rate: float = 1e-3
    motion_rate: float = 3e-2


PATIENCE = Patience()


class Terms(NamedTuple):
    """What a subject's record adds to the challenge."""

    failures: int = 0  # in a row
    is_exempt: bool = False


@dataclass(frozen=True)
class Ending:
    """A result that names a subject, with a failure, is a known hand that was not live."""

    recognition: Recognition
    failure: Failure | None

    @property
    def subject(self) -> int | None:
        result = self.recognition.result
        return None if isinstance(result, Retake) else result.subject


class Presentation:
    """Feed it from one thread at a time."""

    def __init__(
        self,
        matcher: Callable[[], Matcher],
        rate: float,
        claimed: int | None,
        terms_for: Callable[[int | None], Terms],
        chance: random.Random | None = None,
    ) -> None:
        self._matcher, self._rate, self._claimed = matcher, rate, claimed
        self._terms_for, self._chance = terms_for, chance or random.SystemRandom()
        self._tracker, self._arrival, self._album = Tracker(), Arrival(), Album()
        self._first: TrackedFrame | None = None
        self._challenge: Challenge | None = None
        self._seen_at = self._delay = 0.0
        self._foreseen: Ending | None = None
        self._terms: dict[int, Terms] = {}
        self._lengthened_for: set[int] = set()
        self._second_chances = PATIENCE.second_chances

    def feed(self, content: bytes, at: float) -> Guidance | Ending:
        """`at` is when the frame arrived, in seconds, by the service's own clock."""
        frame = self._tracker.follow(content)
        if self._challenge is None:
            return self._arrival.wait(frame, at) or self._begin(frame, at)
        challenge = self._challenge
        if at > self._seen_at + self._delay + PATIENCE.longest_loss:
            return self._ending(Failure.LOST)
        if frame:
            self._seen_at = at
            self._album.add(frame)
            if failure := challenge.observe(frame.reading(at), partial(self._album.repeats, frame)):
                return self._ending(failure)
            if challenge.is_done and (ending := self._judge(challenge)):
                return ending
            # Ahead of time, so that the door opens as soon as the challenge is done.
            if challenge.is_near_its_end and self._foreseen is None:
                self._foreseen = self._by_poses(challenge)
        advice = GOOD.fault_of_pose(frame.hand) if frame else Retake.NO_HAND
        return Guidance(challenge.prompt, advice, challenge.progress)

    def note_reply(self, frame_at: float, at: float) -> None:
        """No frame can come before the last one's reply, so until then the hand has not left."""
        if frame_at == self._seen_at:
            self._delay = min(at - frame_at, PATIENCE.longest_delay)

    def abandon(self) -> Ending | None:
        """None if no prompt has been given. After one, hanging up is no free retry."""
        return self._ending(Failure.LOST) if self._challenge else None

    def _begin(self, frame: TrackedFrame | None, at: float) -> Guidance | Ending:
        assert frame
        self._first, self._seen_at = frame, at
        if self._claimed and self._terms_of(self._claimed).is_exempt:
            return self._ending(None)
        self._album.add(frame)
        self._challenge = Challenge(reading := frame.reading(at), self._chance)
        self._challenge.observe(reading)
        return Guidance(self._challenge.prompt)

    def _judge(self, challenge: Challenge) -> Ending | None:
        """None if it has asked for further moves."""
        ending, self._foreseen = self._foreseen, None
        if ending is None or ending.failure or ending.subject is None:
            ending = self._by_poses(challenge)
        if (subject := ending.subject) is None:
            return ending
        # Asked only now, or another hand could be shown first to get the short challenge.
        if subject not in self._lengthened_for and (failures := self._terms_of(subject).failures):
            self._lengthened_for.add(subject)
            moves = min(failures * PATIENCE.moves_per_failure, PATIENCE.most_further_moves)
            challenge.lengthen(moves)
            return None
        if ending.failure and self._second_chances:
            self._second_chances -= 1
            challenge.lengthen(1, at_once=True)
            return None
        return ending

    def _by_poses(self, challenge: Challenge) -> Ending:
        """Whose hand it is, and whether the poses so far are those of that hand, alive."""
        ending = self._ending(None)
        if (subject := ending.subject) is None:
            return ending
        failure = fault_of_poses(
            self._album.by_pose(*challenge.range),
            lambda frame, is_moving: self._shows(frame, subject, is_moving),
        )
        return replace(ending, failure=failure or challenge.fault_of_moves)

    def _ending(self, failure: Failure | None) -> Ending:
        """Match on the best frame of each pose."""
        frames = [self._first]
        if self._challenge:
            poses = self._album.by_pose(*self._challenge.range)
            frames = [first_usable(poses.together), first_usable(poses.spread)]
        shots: list[Shot] = [frame.shot for frame in frames if frame]
        if not shots and self._first:
            shots = [self._first.shot]
        found = match_shots(shots, self._matcher(), self._rate, self._claimed)
        doubt = doubt_about(shots) if found.subject is None else None
        return Ending(Recognition(shots, doubt or found), failure)

    def _shows(self, frame: TrackedFrame, subject: int, is_moving: bool) -> bool:
        probes, rate = frame.shot.probes, PATIENCE.motion_rate if is_moving else PATIENCE.pose_rate
        return bool(probes) and self._matcher().verify([probes], subject, rate).subject == subject

    def _terms_of(self, subject: int) -> Terms:
        if subject not in self._terms:
            self._terms[subject] = self._terms_for(subject)
        return self._terms[subject]
