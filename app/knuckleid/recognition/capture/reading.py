"""File bytes to usable knuckles: the one way in for enrolling, identifying and evaluating."""

from dataclasses import dataclass

from knuckleid.recognition.capture.images import Picture, read_picture
from knuckleid.recognition.capture.knuckle import Capture, Knuckle
from knuckleid.recognition.capture.landmarks.finding import find_hand
from knuckleid.recognition.capture.landmarks.knuckles import knuckles_of_hand
from knuckleid.recognition.capture.outline.close_ups import knuckles_in_close_up
from knuckleid.recognition.capture.ready_made import ReadyMade, has_size_of_crop
from knuckleid.recognition.capture.retake import Retake

__all__ = ["Capture", "Knuckle", "Retake", "capture"]


@dataclass(frozen=True)
class Sizes:
    """Of a picture, in pixels."""

    least_side: int = 40  # fewer hold no creases
    most_aspect: int = 10
    least_side_for_hand: int = 140  # four fingers that are just wide enough, and their gaps


SIZES = Sizes()
# What the landmarks give for a finger by itself, or for fingers that fill the picture.
FAULTS_OF_CLOSE_UPS = (Retake.CUT_OFF, Retake.NO_KNUCKLE, Retake.TILTED, Retake.TOO_FAR)


def capture(content: bytes) -> Capture:
    """The picture is a ready-made crop, a whole hand, or a close-up of fingers."""
    picture = read_picture(content)
    short_side, long_side = sorted(picture.size)
    if short_side < max(SIZES.least_side, long_side / SIZES.most_aspect):
        return _captured(picture, Retake.TOO_SMALL)

    crop = ReadyMade(picture) if has_size_of_crop(picture.size) else None
    if crop and (knuckles := crop.beyond_doubt()):
        return _captured(picture, knuckles)

    hand = find_hand(picture.pixels) if short_side >= SIZES.least_side_for_hand else None
    whole = knuckles_of_hand(picture, hand) if hand else None
    if whole and whole.retake not in FAULTS_OF_CLOSE_UPS:
        return whole

    found = knuckles_in_close_up(picture)
    if isinstance(found, Retake):
        return whole or _captured(picture, (crop and crop.for_want_of_fingers()) or found)
    return _captured(picture, found)


def _captured(picture: Picture, found: tuple[Knuckle, ...] | Retake) -> Capture:
    if isinstance(found, Retake):
        return Capture(picture.size, retake=found)
    return Capture(picture.size, found)
