"""A hand to its usable knuckles, or to the reason why it has too few."""

from dataclasses import dataclass
from statistics import mode

from knuckleid.anatomy import Position
from knuckleid.recognition.capture.images import Picture
from knuckleid.recognition.capture.knuckle import Capture, Knuckle
from knuckleid.recognition.capture.landmarks.back import shows_back
from knuckleid.recognition.capture.landmarks.borders import site_near
from knuckleid.recognition.capture.landmarks.grades import FIT, GOOD
from knuckleid.recognition.capture.landmarks.hand import MIDDLE, Hand
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.capture.site import CUTTING


@dataclass(frozen=True)
class Fingers:
    """What a hand must show of its fingers."""

    least_knuckles: int = 2  # one alone is more likely a finger that was taken for a hand
    least_extension: float = 0.65  # a finger's length over the longest's; a folded one has less
    most_bend: float = 35  # degrees; straight fingers have up to 18
    # Blur hides nails, so a poor picture is called a palm only if the model is this sure of it.
    plain_palm: float = -1.5


FINGERS = Fingers()


def knuckles_of_hand(picture: Picture, hand: Hand) -> Capture:
    if hand.axis(MIDDLE).width < CUTTING.ample_width:
        finer = picture.finer()
        picture, hand = finer, hand.enlarged(finer.pixels.shape[1] / picture.pixels.shape[1])
    if fault := FIT.fault_of_pose(hand):
        return Capture(picture.size, retake=fault)
    is_extended = hand.lengths > FINGERS.least_extension * hand.lengths.max()
    is_extended &= hand.bends < FINGERS.most_bend
    found = [
        site_near(picture.pixels, hand.axis(finger)).knuckle(picture, position)
        if is_extended[finger]
        else Retake.NO_KNUCKLE
        for finger, position in enumerate(Position.of_hand(hand.side))
    ]
    knuckles = tuple(each for each in found if isinstance(each, Knuckle))
    if len(knuckles) < FINGERS.least_knuckles:
        fault = mode(each for each in found if isinstance(each, Retake))
    else:
        fault = FIT.fault(hand, knuckles)
    if (not fault or hand.back_odds < FINGERS.plain_palm) and not shows_back(picture.pixels, hand):
        fault = Retake.PALM
    if fault:
        return Capture(picture.size, retake=fault)
    return Capture(picture.size, knuckles, doubt=GOOD.fault(hand, knuckles))
