"""Follows both borders of a finger at once, by dynamic programming."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.kernels import kernel

DENSITY = 24  # positions across one expected finger width
BEND_COST = 0.08  # for moving a border, and again for changing the width
MOVES = tuple(
    (left, right, np.float32(BEND_COST * (abs(left) + abs(right) + abs(left - right))))
    for left in (-1, 0, 1)
    for right in (-1, 0, 1)
)
UNREACHED = -1e9


class Path(NamedTuple):
    """What a pair of borders gains and pays. Widths are in positions, of DENSITY to a finger."""

    narrowest: int = 13  # about half the guessed width
    widest: int = 38  # and half as much again
    # a step must find this much edge to pay, so that the path ends with the finger
    toll: float = 0.4
    patience: float = 3.5  # the loss that a path may make and still be followed, as past a ring
    # the hand's own outline continues one border of a finger, never both
    weaker_share: float = 0.95
    off_centre_cost: float = 12  # these three tie the path's start to the fingertip
    off_width_cost: float = 4
    tip_width: float = 0.9


PATH = Path()


@kernel
def follow_borders(edges: Field) -> tuple[NDArray[np.int64], float]:
    """The best pair of positions at each step from the fingertip on, and what that path gains.

    `edges` has a row for each step: up to 1 where the finger begins, down to -1 where it ends.
    """
    steps, size = edges.shape
    gains = np.empty((steps, size, size), np.float32)  # the most, for a step, a left and a right
    _start(gains[0])
    best, last = 0.0, 0
    for step in range(1, steps):
        gain = _advance(gains[step - 1], edges[step], gains[step])
        if gain > best:
            best, last = gain, step
        elif gain < best - PATH.patience:
            break
    return _path_back(gains[: last + 1]), best


@kernel
def _start(gains: Field) -> None:
    size = len(gains)
    gains[:] = UNREACHED
    for left in range(1, size - 1):
        for right in range(left + PATH.narrowest, min(left + PATH.widest, size - 1)):
            off_centre = (left + right + 1 - size) / 2 / DENSITY
            off_width = (right - left) / DENSITY - PATH.tip_width
            gains[left, right] = (
                -PATH.off_centre_cost * off_centre**2 - PATH.off_width_cost * off_width**2
            )


@kernel
def _advance(before: Field, edges: Field, gains: Field) -> float:
    size = len(gains)
    gains[:] = best = UNREACHED
    for left in range(1, size - 1):
        # Unsigned, or the checks for negative indices would double the time.
        for right in range(
            np.uint64(left + PATH.narrowest), np.uint64(min(left + PATH.widest, size - 1))
        ):
            reached = np.float32(UNREACHED)
            for left_move, right_move, cost in MOVES:
                earlier = before[np.uint64(left + left_move), right + np.uint64(right_move)]
                reached = max(reached, earlier - cost)
            rise, fall = edges[left], -edges[right]
            edge = PATH.weaker_share * min(rise, fall) + (1 - PATH.weaker_share) * max(rise, fall)
            gains[left, right] = reached + edge - PATH.toll
            best = max(best, gains[left, right])
    return best


@kernel
def _path_back(gains: Field) -> NDArray[np.int64]:
    path = np.empty((len(gains), 2), np.int64)
    path[-1, 0], path[-1, 1] = divmod(gains[-1].argmax(), gains.shape[1])
    for step in range(len(gains) - 2, -1, -1):
        left, right = path[step + 1]
        best = 2 * UNREACHED
        for left_move, right_move, cost in MOVES:
            gain = gains[step, left + left_move, right + right_move] - cost
            if gain > best:
                best, path[step, 0], path[step, 1] = gain, left + left_move, right + right_move
    return path
