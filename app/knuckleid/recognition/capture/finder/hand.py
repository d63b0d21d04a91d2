"""Finds the fingers of one hand, without its thumb."""

from dataclasses import dataclass

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.finder.fingers import Finger, trace_finger, tracing_layers
from knuckleid.recognition.capture.finder.silhouette import Silhouette
from knuckleid.recognition.capture.finder.skin import skin_maps
from knuckleid.recognition.capture.images import Pixels

MAX_FINGERS = 4
# A finger's width over the silhouette's radius: for a hand, for part of one, for a lone finger.
WIDTH_GUESSES = (0.37, 0.8, 1.7)
MIN_TRACEABLE_WIDTH = 4  # pixels
SEVERAL_FINGERS_STRENGTH = 3  # the guess that finds this much was the right one
USUAL_MAX_LENGTH = 6  # finger widths
CLEAR_LENGTH, CLEAR_STRENGTH = 2.8, 1.1  # more than a thumb or a stray shape has
TIPLESS_MERIT = 0.5  # a finger that leaves the picture is also found backwards, from there
CLEAR_HAND_STRENGTH = 5  # four fingers this strong leave another skin map nothing to add


@dataclass(frozen=True)
class Hand:
    silhouette: Silhouette
    fingers: list[Finger]

    @property
    def is_convincing(self) -> bool:
        return any(
            finger.length > CLEAR_LENGTH and finger.strength > CLEAR_STRENGTH
            for finger in self.fingers
        )

    @property
    def strength(self) -> float:
        return sum(map(_merit, self.fingers))


def find_hand(overview: Pixels) -> Hand:
    hands = []
    for skin in skin_maps(overview):
        hands.append(_hand_in(overview, skin))
        if len(hands[-1].fingers) == MAX_FINGERS and hands[-1].strength > CLEAR_HAND_STRENGTH:
            break
    return max(hands, key=lambda hand: hand.strength)


def _hand_in(overview: Pixels, skin: Field) -> Hand:
    silhouette = Silhouette.of(skin)
    layers = tracing_layers(overview, skin)
    hand = Hand(silhouette, [])
    traced: list[Finger] = []
    for guess in WIDTH_GUESSES:
        width = max(guess * silhouette.radius, MIN_TRACEABLE_WIDTH)
        traced += [
            finger for tip in silhouette.tips(width) if (finger := trace_finger(layers, tip))
        ]
        if traced:
            fingers = _distinct(traced)
            hand = Hand(silhouette, _foremost(fingers, _leader(fingers)))
        if hand.strength > SEVERAL_FINGERS_STRENGTH:
            break
    return hand


def _distinct(fingers: list[Finger]) -> list[Finger]:
    """Strongest first, and each once: a square nail has two corners to start from."""
    kept: list[Finger] = []
    for finger in sorted(fingers, key=_merit, reverse=True):
        if not any(_lies_on(finger, other) for other in kept):
            kept.append(finger)
    return kept


def _merit(finger: Finger) -> float:
    slenderness = max(finger.length / USUAL_MAX_LENGTH, 1)  # a sliver of shadow, or a pen
    return finger.strength / slenderness**2 * (1 if finger.has_tip else TIPLESS_MERIT)


def _lies_on(finger: Finger, other: Finger) -> bool:
    place = other.axis.place_of(finger.axis.point(2))
    return abs(place.imag) < 0.6 and -1 < place.real < other.length + 1


def _leader(fingers: list[Finger]) -> Finger:
    """Strong, and in strong company: as a rule the middle finger, never a thumb on its own."""
    return max(fingers, key=lambda each: _merit(each) * sum(map(_merit, _foremost(fingers, each))))


def _foremost(fingers: list[Finger], leader: Finger) -> list[Finger]:
    """The fingers beside the leader, foremost tip first. A thumb's lies behind all four others."""
    beside = [finger for finger in fingers if _is_beside(finger, leader)]
    beside.sort(key=lambda finger: leader.axis.place_of(finger.axis.origin).real)
    return beside[:MAX_FINGERS]


def _is_beside(finger: Finger, leader: Finger) -> bool:
    """Its tip is level with some part of the leader, and it has a like size and direction."""
    tip = leader.axis.place_of(finger.axis.origin)
    step = finger.axis.step / leader.axis.step
    is_near = -3 < tip.real < leader.length and abs(tip) < 9
    return is_near and step.real > 0 and 0.5 < abs(step) < 1.6
