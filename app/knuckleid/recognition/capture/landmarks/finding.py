"""Finds the nearest hand in a picture."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.capture.landmarks.boxes import LOOKS, Look
from knuckleid.recognition.capture.landmarks.hand import Hand
from knuckleid.recognition.capture.landmarks.networks import LANDMARK_MODEL


@dataclass(frozen=True)
class Settling:
    """Landmarks are exact only in a box that fits the hand, so a poor box is looked at again."""

    most_passes: int = 3
    promising: float = 0.3  # a presence below this does not rise in a better box
    present: float = 0.85  # hands get over 0.95 in a box that fits, and rooms under 0.6
    most_zoom: float = 0.25  # as a logarithm
    most_turn: float = 0.3  # radians
    most_shift: float = 0.12  # of the box


SETTLING = Settling()


def find_hand(pixels: Pixels, looks: Iterable[Look] = LOOKS) -> Hand | None:
    """The largest of those that the first fruitful look finds. Each has a box of its own."""
    for look in looks:
        if hands := [hand for box in look(pixels) if (hand := hand_in(pixels, box))]:
            return max(hands, key=lambda hand: hand.size)
    return None


def hand_in(pixels: Pixels, box: Axis) -> Hand | None:
    for _ in range(SETTLING.most_passes):
        hand = landmarks_in(pixels, box)
        if hand.presence < SETTLING.promising:
            return None
        if hand.presence > SETTLING.present and _fits(box, hand.box):
            return hand
        box = hand.box
    return hand if hand.presence > SETTLING.present else None


def landmarks_in(pixels: Pixels, box: Axis) -> Hand:
    places, (presence,), (right,), _ = LANDMARK_MODEL(pixels, box)
    x, y, depths = places.reshape(-1, 3).T.astype(float) / LANDMARK_MODEL.side
    points = box.origin + box.step * (x - 0.5 + 1j * (y - 0.5))
    odds = math.log((right + 1e-6) / (1 - right + 1e-6))
    return Hand(points, depths * box.width, float(presence), odds)


def second_look(pixels: Pixels, hand: Hand) -> Hand:
    """The same hand in the mirrored picture, where the model makes other mistakes."""
    box = Axis(pixels.shape[1] - 1 - hand.box.origin.conjugate(), hand.box.step.conjugate())
    return landmarks_in(np.asarray(cv2.flip(pixels, 1), np.uint8), box)


def _fits(box: Axis, best: Axis) -> bool:
    change = cmath.log(box.step / best.step)
    return (
        abs(change.real) < SETTLING.most_zoom
        and abs(change.imag) < SETTLING.most_turn
        and abs(best.place_of(box.origin)) < SETTLING.most_shift
    )
