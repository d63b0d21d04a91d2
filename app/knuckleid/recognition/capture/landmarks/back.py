"""Whether a hand shows its back. A palm's few straight creases are alike in everyone."""

from dataclasses import dataclass

from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.capture.landmarks.finding import second_look
from knuckleid.recognition.capture.landmarks.hand import TIP, Hand
from knuckleid.recognition.capture.nails import nail_odds


@dataclass(frozen=True)
class Sides:
    """How the back is told from the palm."""

    tip_beyond_landmark: float = 0.4  # finger widths
    # The model alone takes two backs in a hundred for palms, so the nails are weighed in. Where
    # those two logits leave doubt, the model also looks at the mirrored picture.
    nail_weight: float = 1.5
    clear_back: float = 3.5
    clear_palm: float = -5
    first_look_weight: float = 0.2  # beside the second, since doubt came from the first
    least_back: float = -1.3


SIDES = Sides()


def shows_back(pixels: Pixels, hand: Hand) -> bool:
    axes = [hand.axis(finger, TIP) for finger in range(4)]
    tips = [Axis(axis.point(-SIDES.tip_beyond_landmark), axis.step) for axis in axes]
    nails = SIDES.nail_weight * nail_odds(pixels, tips)
    if not SIDES.clear_palm < (odds := hand.back_odds + nails) < SIDES.clear_back:
        return odds > 0
    mirrored = second_look(pixels, hand)
    looks = mirrored.back_odds + SIDES.first_look_weight * hand.back_odds
    return looks + nails > SIDES.least_back
