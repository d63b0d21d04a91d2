"""How far a hand's fingers are apart, frame by frame, and what a series of that shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np


class Reading(NamedTuple):
    """Logarithms. The first two rise by 0.25 to 0.9 as the fingers spread."""

    at: float
    spread: float  # the span of the outer fingertips over that of their bases; about 0 if together
    # The span of the fingers over their widths. It is noisier, but no tilt or curl changes it.
    opening: float
    slenderness: float = 0  # which a tilt or a curl changes, and the fingers' move does not


@dataclass(frozen=True)
class Spreads:
    """Readings of a still hand vary by about 0.02."""

    half_open: float = 0.14  # a hand that arrives with more is asked to close first
    unclear: float = 0.1  # this near to that, it may be in either pose
    settling: int = 2  # readings that set no level, since the tracker's box is still closing in
    left: float = 0.08  # from a pose's level: the fingers have left it
    moved: float = 0.15  # and this far, in two frames, they have moved
    usual: float = 0.3  # the quantile of a pose's readings that is its level; moves dilute them
    between: float = 0.18  # a pose in between lies this share of the range from both ends
    beyond_noise: float = 4  # and so many times the usual change from frame to frame in a pose
    sway: float = 0.5  # plus so much of that frame's change in slenderness, which may be a tilt
    least_opening: float = 0.14  # from pose to pose; nineteen sheets in twenty change less
    most_tilt: float = 0.17  # likewise, of the slenderness; a hand's changes by up to 0.12
    moment: float = 0.5  # seconds before and after it, in which a sheet hardly sways
    most: float = 0.6  # and fingers cover this share of the range


SPREADS = Spreads()


def sign_of_pose(spread: float) -> int:
    """1 for a hand that arrives spread, and -1 for one with its fingers together."""
    return 1 if spread > SPREADS.half_open else -1


def levels_of(values: Sequence[float]) -> list[float]:
    """Medians of three in a row, so that no single frame sets a level. The ends count twice."""
    padded = [*values[:1], *values, *values[-1:]]
    return [median(three) for three in zip(padded, padded[1:], padded[2:], strict=False)]


def range_of(values: Sequence[float]) -> tuple[float, float]:
    """The usual value with the fingers together, and with them spread."""
    levels, every = levels_of(values), np.array(values)
    middle = (min(levels) + max(levels)) / 2
    lower, upper = every[every <= middle], every[every >= middle]
    return float(np.quantile(lower, SPREADS.usual)), float(np.quantile(upper, 1 - SPREADS.usual))


def bounds_between(low: float, high: float) -> tuple[float, float]:
    """Of the poses in between, given a measure of the two poses."""
    margin = SPREADS.between * (high - low)
    return low + margin, high - margin


def keeps_its_shape(readings: Sequence[Reading]) -> bool:
    """Whether the fingers opened while the hand's proportions stayed. A tilted sheet's change."""
    _, spreads, openings, slenderness = np.array(readings).T
    lower, upper = bounds_between(*range_of(spreads.tolist()))
    together, spread = spreads <= lower, spreads >= upper
    opened, tilted = (
        np.median(v[spread]) - np.median(v[together]) for v in (openings, slenderness)
    )
    return bool(opened > SPREADS.least_opening and abs(tilted) < SPREADS.most_tilt)


def passes_between(readings: Sequence[Reading]) -> bool:
    """Whether a frame caught the fingers on their way from one pose to the other.

    It must be clear of both poses, and of the frames around it.
    """
    times, values, _, slenderness = np.array(readings).T
    sway = SPREADS.sway * np.abs(slenderness - np.median(slenderness))
    low, high = range_of(values.tolist())
    noise = np.quantile(np.abs(np.diff(values)), SPREADS.usual)
    margin = max(SPREADS.between * (high - low), SPREADS.beyond_noise * noise) + sway
    ahead, rise = times - times[:, None], values - values[:, None]
    is_moving = np.zeros(len(values), bool)
    for sign in (1, -1):
        come, to_go = (
            (way * sign * rise * ((way * ahead > 0) & (way * ahead < SPREADS.moment))).max(axis=1)
            for way in (-1, 1)
        )
        is_moving |= (np.minimum(come, to_go) > margin) & (
            come + to_go > SPREADS.most * (high - low)
        )
    return bool((is_moving & (values > low + margin) & (values < high - margin)).any())
