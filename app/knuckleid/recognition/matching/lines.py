"""The straight lines that turn a mean gain into a score. benchmarks/score_lines.py fits them."""

from typing import NamedTuple


class Line(NamedTuple):
    """The share of strangers whose gain exceeds g is at most 10 ** -((g - origin) / decade)."""

    origin: float
    decade: float

    def score(self, gain: float) -> float:
        return (gain - self.origin) / self.decade


# One knuckle of an unknown finger, in the best of six poses.
KNUCKLE_LINE = Line(1.82, 0.145)
# The mean over so many fingers of two hands, finger by finger.
HAND_LINES = {
    1: Line(1.82, 0.145),
    2: Line(1.76, 0.115),
    3: Line(1.72, 0.1),
    4: Line(1.7, 0.09),
}
