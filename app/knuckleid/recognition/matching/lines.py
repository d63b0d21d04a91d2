"""The straight lines that turn a mean gain into a score. benchmarks/score_lines.py fits them."""

from typing import NamedTuple


class Line(NamedTuple):
    """The share of strangers whose gain exceeds g is at most 10 ** -((g - origin) / decade)."""

    origin: float
    decade: float

    def score(self, gain: float) -> float:
        return (gain - self.origin) / self.decade


# One knuckle of an unknown finger, in the best of six poses. It was set on scanners' crops, and
# lies above the line fitted on hands up to a score of 6.6, far beyond what can be measured.
KNUCKLE_LINE = Line(1.82, 0.145)
# The mean over so many fingers of two hands, finger by finger.
HAND_LINES = {
    1: Line(1.686, 0.164),
    2: Line(1.659, 0.107),
    3: Line(1.625, 0.101),
    4: Line(1.633, 0.088),
}
