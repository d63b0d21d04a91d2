"""Judges a hand's picture as a whole: unfit, or so poor that a miss would not mean a stranger."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.landmarks.hand import MIDDLE, Hand
from knuckleid.recognition.capture.retake import Retake


@dataclass(frozen=True)
class Grade:
    """The least that a hand must have. Contrast and direction are means over its knuckles."""

    contrast: float  # any blur takes the creases' depth
    direction: float  # and a move along the fingers leaves only the lines that run with it
    width: float  # of the middle finger, in pixels
    tilt: float  # degrees
    slenderness: tuple[float, float]  # a tilt that the model misses still changes this

    def fault(self, hand: Hand, knuckles: Sequence[Knuckle]) -> Retake | None:
        if fault := self.fault_of_pose(hand):
            return fault
        contrast = fmean(knuckle.quality.contrast for knuckle in knuckles)
        direction = fmean(knuckle.quality.direction for knuckle in knuckles)
        return Retake.BLURRED if contrast < self.contrast or direction < self.direction else None

    def fault_of_pose(self, hand: Hand) -> Retake | None:
        if (
            hand.tilt > self.tilt
            or not self.slenderness[0] < hand.slenderness < self.slenderness[1]
        ):
            return Retake.TILTED
        return Retake.TOO_FAR if hand.axis(MIDDLE).width < self.width else None


# Below this, hardly any picture matches its own hand.
FIT = Grade(contrast=0.0019, direction=-0.3, width=24, tilt=45, slenderness=(0.75, 2.4))
# Nine in ten pictures that fail for blur lie below this, and about one good one in fifteen.
GOOD = Grade(contrast=0.0058, direction=0.16, width=36, tilt=22, slenderness=(1, 1.65))
