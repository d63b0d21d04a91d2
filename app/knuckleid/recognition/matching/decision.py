"""Scores to a decision, at a promised false-accept rate."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

IDENTIFY_RATE = 1e-3  # a search, whatever the gallery's size
VERIFY_RATE = 1e-4
DUPLICATE_RATE = 1e-5  # an enrolment that is refused wrongly is lost, so this one is strict
SAME_HAND_RATE = 1e-3  # guards against an enroller's slip, and must not refuse the right hand
# No lockout counts a poor picture that fails to verify, so it must not be a useful guess.
POOR_PICTURE_FACTOR = 100
# A score this far above the threshold is a thousand times less likely to be chance.
BEYOND_DOUBT = 3


@dataclass(frozen=True)
class Comparison:
    subject: int
    sample_id: int
    score: float
    picture: int  # which of the request's pictures, and which knuckle in it, scored this
    knuckle: int
    mirrored: bool = False


@dataclass(frozen=True)
class MatchResult:
    subject: int | None
    threshold: float
    candidates: tuple[Comparison, ...]  # the best of each subject that was confirmed, best first


def threshold_for(rate: float, comparisons: int) -> float:
    """Each probe and each sample gives a stranger another try, so they share the rate.

    That holds however alike the tries are: sending one frame ten times gains nothing.
    """
    return math.log10(max(comparisons, 1) / rate)


def leads(best: float, second: float, rate: float) -> bool:
    """Whether one subject is clear of the next.

    The best stranger leads the next by s once in 10 ** s searches, even on a sensor that lifts all
    strangers' scores. So the lead guards the rate where the threshold would fail.
    """
    return best - second > max(threshold_for(rate, 1), 0)


def decide(confirmed: Iterable[Comparison], rate: float, comparisons: int) -> MatchResult:
    """The best subject, if over the threshold and clear of the next one."""
    best_of: dict[int, Comparison] = {}
    for candidate in sorted(confirmed, key=lambda each: -each.score):
        best_of.setdefault(candidate.subject, candidate)
    candidates = tuple(best_of.values())
    threshold = threshold_for(rate, comparisons)
    best, second, *_ = *(each.score for each in candidates), -math.inf, -math.inf
    is_match = best >= threshold and leads(best, second, rate) and second < threshold + BEYOND_DOUBT
    return MatchResult(candidates[0].subject if is_match else None, threshold, candidates)
