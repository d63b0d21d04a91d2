"""Squares in which a hand may be. Each is an `Axis` that leads across, with the fingers up."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.capture.landmarks.networks import PALM_MODEL

# The middles of the palm model's cells, from the middle of its square: 24 a side with two anchors
# each, then 12 a side with six.
ANCHORS = np.concatenate(
    [
        np.repeat((steps + 1j * steps[:, None]).ravel(), each)
        for cells, each in ((24, 2), (12, 6))
        for steps in [(np.arange(cells) + 0.5) / cells - 0.5]
    ]
)
CENTRE, SIZE, WRIST, MIDDLE_BASE = 0, 1, 2, 4  # among the points of a detection


@dataclass(frozen=True)
class Proposing:
    """How boxes are proposed. The landmark model has the last word on each."""

    hand_per_palm: float = 2.6  # the landmark model was trained on palms' boxes enlarged so much
    shift: float = 0.5  # and moved so far towards the fingers
    least_odds: float = -1.5  # logit; a weaker detection is hardly ever a hand
    most_hands: int = 3
    same_palm: float = 0.5  # of its size: detections this near are one, and are averaged
    zoomed_out: float = 1.5  # the palm model misses a hand that fills the picture
    zoomed_in: float = 0.65  # and a small one
    # The palm model needs the wrist, which a sleeve hides. The landmark model finds most such
    # hands in a box of this share of the picture's short side, at one of these places.
    blind_size: float = 1.2
    small_blind: float = 0.67  # of that box, for a hand that is farther off
    blind_places: tuple[float, ...] = (0, -0.3, 0.3)


PROPOSING = Proposing()


def palm_boxes(pixels: Pixels, zoom: float) -> list[Axis]:
    """Those of the palms that the model sees, the likeliest first."""
    view = Axis(_middle(pixels), zoom * max(pixels.shape[:2]))
    offsets, odds = PALM_MODEL(pixels, view)
    likely = np.flatnonzero(odds[:, 0] > PROPOSING.least_odds)
    points = offsets[likely].view(np.complex64) / PALM_MODEL.side
    points[:, CENTRE] += ANCHORS[likely]
    chances = 1 / (1 + np.exp(-odds[likely, 0]))
    boxes: list[Axis] = []
    while chances.any() and len(boxes) < PROPOSING.most_hands:
        best = points[chances.argmax()]
        is_same = np.abs(points[:, CENTRE] - best[CENTRE]) <= PROPOSING.same_palm * abs(best[SIZE])
        palm = np.average(points, axis=0, weights=chances * is_same)
        chances[is_same] = 0
        up = np.sign(palm[MIDDLE_BASE] - palm[WRIST]) * max(palm[SIZE].real, palm[SIZE].imag)
        centre = view.origin + view.step * complex(palm[CENTRE] + PROPOSING.shift * up)
        boxes.append(Axis(centre, view.step * complex(1j * up * PROPOSING.hand_per_palm)))
    return boxes


def blind_box(pixels: Pixels, place: float, turn: complex = 1) -> list[Axis]:
    """The length of `turn` scales the box."""
    height, width = pixels.shape[:2]
    side = min(height, width)
    centre = _middle(pixels) + place * side * (1 if width >= height else 1j)
    return [Axis(centre, PROPOSING.blind_size * side * turn)]


def _middle(pixels: Pixels) -> complex:
    return complex(pixels.shape[1] - 1, pixels.shape[0] - 1) / 2


Look = Callable[[Pixels], list[Axis]]

# In the order of how often they find a hand. The first finds about 97 in 100.
LOOKS: tuple[Look, ...] = (
    partial(palm_boxes, zoom=1),
    partial(palm_boxes, zoom=PROPOSING.zoomed_out),
    *(partial(blind_box, place=place) for place in PROPOSING.blind_places),
    partial(palm_boxes, zoom=PROPOSING.zoomed_in),
    *(partial(blind_box, place=0, turn=turn) for turn in (PROPOSING.small_blind, -1, 1j, -1j)),
)
