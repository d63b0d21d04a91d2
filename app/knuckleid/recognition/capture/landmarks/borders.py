"""Follows a finger's borders near where its landmarks put them, before any background."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.colour import opponent_logs
from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.capture.joint import find_joint
from knuckleid.recognition.capture.site import Site
from knuckleid.recognition.kernels import kernel


@dataclass(frozen=True)
class Following:
    """Lengths are in finger widths, from the major knuckle towards the hand."""

    along: tuple[float, float] = (-1.75, 1.25)  # the crop and a margin, short of the web
    breadth: float = 1.75
    density: int = 32
    steps: int = 18  # averaging along the finger wipes out creases and hairs
    half_edge: float = 0.06  # a step in colour that counts half, so that no bright thing wins alone
    leeway: float = 0.24  # the deviation of a border from half a width off the axis
    bend_cost: float = 0.25
    local_reach: float = 0.8  # how far the borders count towards the knuckle's middle and width
    # How far the measured width overrules the landmarks' guess. Either alone matches worse, and
    # samples from version 0.1.0 were scaled by the measured width.
    trust: float = 0.65
    joint_spread: float = 0.55  # the landmark is up to half a width off the creases


FOLLOWING = Following()
_ROWS = round(FOLLOWING.breadth * FOLLOWING.density)
_ACROSS = (np.arange(_ROWS) - (_ROWS - 1) / 2) / FOLLOWING.density
_ALONG = np.linspace(*FOLLOWING.along, 2 * FOLLOWING.steps + 1)[1::2]
_EXPECTED = np.exp(-0.5 * ((np.abs(_ACROSS) - 0.5) / FOLLOWING.leeway) ** 2).astype(np.float32)
_SHARES = np.exp(-0.5 * (_ALONG / FOLLOWING.local_reach) ** 2)
_SHARES /= _SHARES.sum()


def borders_near(pixels: Pixels, guess: Axis) -> tuple[Field, Field]:
    """The finger's middle and its width at each step along it, in guessed widths."""
    strip = guess.strip(pixels, FOLLOWING.along, FOLLOWING.breadth, FOLLOWING.density)
    steps = cv2.resize(strip, (FOLLOWING.steps, _ROWS), interpolation=cv2.INTER_AREA)
    slopes = cv2.Sobel(opponent_logs(steps), -1, 0, 1, ksize=1)
    edges = np.sqrt(cv2.transform(slopes * slopes, np.ones((1, 3)))).T
    gains = _EXPECTED * edges / (edges + np.float32(FOLLOWING.half_edge))
    left, right = (
        _ACROSS[half][_best_path(gains[:, half].copy(), FOLLOWING.bend_cost)]
        for half in (slice(_ROWS // 2), slice(_ROWS // 2, None))
    )
    return (left + right) / 2, right - left


def site_near(pixels: Pixels, guess: Axis) -> Site:
    middles, widths = borders_near(pixels, guess)
    step = guess.step * (_SHARES @ widths) ** FOLLOWING.trust
    centres = guess.origin + guess.step * (_ALONG + 1j * middles)
    axis = Axis(guess.point(0, float(_SHARES @ middles)), step)
    joint = find_joint(pixels, axis, 0, FOLLOWING.joint_spread)
    return Site(Axis(axis.point(joint.place), step), centres, widths * guess.width, joint.bare)


@kernel
def _best_path(gains: Field, bend_cost: float) -> NDArray[np.intp]:
    """The column in each row that earns most in all, moving by one at most. Overwrites `gains`."""
    rows, columns = gains.shape
    origins = np.empty((rows, columns), np.intp)
    for row in range(1, rows):
        for column in range(columns):
            best, origins[row, column] = gains[row - 1, column], column
            for beside in (max(column - 1, 0), min(column + 1, columns - 1)):
                if gains[row - 1, beside] - bend_cost > best:
                    best, origins[row, column] = gains[row - 1, beside] - bend_cost, beside
            gains[row, column] += best
    path = np.full(rows, gains[-1].argmax())
    for row in range(rows - 1, 0, -1):
        path[row - 1] = origins[row, path[row]]
    return path
