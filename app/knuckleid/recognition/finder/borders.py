"""Follows both borders of a finger at once, by dynamic programming."""

import numba
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.images import Field

DENSITY = 24  # positions across one expected finger width
NARROWEST, WIDEST = 13, 38
TOLL = 0.3  # a step must find this much edge to pay, so that the path ends where the finger does
BEND_COST = 0.08  # for moving a border, and again for changing the width
WEAKER_SHARE = 0.95  # the hand's own outline continues one border of an outer finger, never both
OFF_CENTRE_COST, OFF_WIDTH_COST, TIP_WIDTH = 12, 4, 0.9


@numba.njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def follow_borders(edges: Field) -> tuple[NDArray[np.int64], float]:
    """The best pair of positions at each step from the fingertip on, and what that path gains.

    `edges` has a row for each step: up to 1 where the finger begins, down to -1 where it ends.
    """
    gains = _gains(edges)
    best = gains.argmax()
    size = gains.shape[1]
    last, left, right = best // size**2, best // size % size, best % size
    path = np.empty((last + 1, 2), np.int64)
    for step in range(last, 0, -1):
        path[step] = left, right
        _, left, right = _best_before(gains[step - 1], left, right)
    path[0] = left, right
    return path, gains.ravel()[best]


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _gains(edges: Field) -> Field:
    """The most that a path gains on its way to each step, left position and right position."""
    steps, size = edges.shape
    gains = np.full((steps, size, size), -np.inf, np.float32)
    for step in range(steps):
        for left in range(1, size - 1):
            for right in range(left + NARROWEST, min(left + WIDEST, size - 1)):
                if step == 0:
                    off_centre = (left + right + 1 - size) / 2 / DENSITY
                    off_width = (right - left) / DENSITY - TIP_WIDTH
                    gain = -OFF_CENTRE_COST * off_centre**2 - OFF_WIDTH_COST * off_width**2
                else:
                    rise, fall = edges[step, left], -edges[step, right]
                    edge = WEAKER_SHARE * min(rise, fall) + (1 - WEAKER_SHARE) * max(rise, fall)
                    gain = _best_before(gains[step - 1], left, right)[0] + edge - TOLL
                gains[step, left, right] = gain
    return gains


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _best_before(gains: Field, left: int, right: int) -> tuple[float, int, int]:
    best = -np.inf, left, right
    for left_move in (-1, 0, 1):
        for right_move in (-1, 0, 1):
            bend = abs(left_move) + abs(right_move) + abs(left_move - right_move)
            gain = gains[left + left_move, right + right_move] - BEND_COST * bend
            if gain > best[0]:
                best = gain, left + left_move, right + right_move
    return best
