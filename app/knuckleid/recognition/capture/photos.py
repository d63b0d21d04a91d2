"""A photo of a hand or a finger to its usable knuckles, or to the reason why there are none."""

from statistics import mode

import cv2
import numpy as np

from knuckleid.recognition.capture.finder.fingers import Finger
from knuckleid.recognition.capture.finder.hand import MAX_FINGERS, find_hand
from knuckleid.recognition.capture.finder.nails import is_palm
from knuckleid.recognition.capture.finder.silhouette import Silhouette
from knuckleid.recognition.capture.finder.site import CORE_BREADTH, CORE_LENGTH, Site, core_of
from knuckleid.recognition.capture.gate import LIMITS, judge
from knuckleid.recognition.capture.images import Picture, Pixels
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.quality import MEASURING, Quality, measure
from knuckleid.recognition.capture.retake import Retake

# A finger's width in pixels: the least that can match, and the least that matches at its best.
MIN_WIDTH, AMPLE_WIDTH = 24, 36
SPECK_RADIUS = 16  # in the overview; a hand this small has fingers too thin to trace
NEAREST_MAJOR = 1.85  # finger widths from the tip
MIN_LONE_DIRECTION = 0.04  # many things are shaped like one finger, so its creases must run across
DIM_BRIGHTNESS, DIM_EDGE = 0.12, 0.15  # a lit hand on a dark ground has a stronger edge
MAX_BURNT_SHARE = 0.6  # of the hand
PLAIN_EVENNESS = 0.15  # below this, much of the picture is plain background


def knuckles_in_photo(picture: Picture, overall: Quality) -> tuple[Knuckle, ...] | Retake:
    """`overall` is the quality of the picture as a whole."""
    hand = find_hand(picture.overview)
    found = _on_fingers(hand.fingers, picture) if hand.fingers else None
    if isinstance(found, tuple) and hand.is_convincing:
        return found
    # Bad light spoils the outline too, so it is the likelier cause of whatever went wrong.
    if fault := _fault_of_light(picture.overview, hand.silhouette, overall):
        return fault
    # Clutter is full of shapes that pass for a finger or two, and advice on those would mislead.
    if overall.evenness > PLAIN_EVENNESS and len(hand.fingers) < MAX_FINGERS:
        return Retake.NO_HAND
    return found if isinstance(found, Retake) else _fault_of_shape(hand.silhouette, overall)


def _on_fingers(traced: list[Finger], picture: Picture) -> tuple[Knuckle, ...] | Retake:
    if traced[0].axis.width * picture.overview_factor < AMPLE_WIDTH:
        picture = picture.finer()
    fingers = [finger.enlarged(picture.overview_factor) for finger in traced]
    outcomes = [_on_finger(finger, picture) for finger in fingers]
    knuckles = tuple(outcome for outcome in outcomes if isinstance(outcome, Knuckle))
    is_doubtful = len(knuckles) == 1 and knuckles[0].quality.direction < MIN_LONE_DIRECTION
    if knuckles and not is_doubtful and not is_palm(picture.pixels, fingers):
        return knuckles
    return mode([each for each in outcomes if isinstance(each, Retake)] or [Retake.NO_KNUCKLE])


def _on_finger(finger: Finger, picture: Picture) -> Knuckle | Retake:
    if finger.axis.width < MIN_WIDTH:
        return Retake.TOO_FAR
    site = Site.on(finger, picture.pixels)
    if site.joint.bare_before + site.joint.bare_after < CORE_LENGTH / 2:
        return Retake.NO_KNUCKLE
    width, height = picture.size
    corners = site.axis.enlarged(width / picture.pixels.shape[1]).corners(CORE_LENGTH, CORE_BREADTH)
    outline = tuple((float(corner.real), float(corner.imag)) for corner in corners)
    is_minor = finger.has_tip and site.joint.place < NEAREST_MAJOR  # the major is out of view
    if is_minor or not all(0 <= x < width and 0 <= y < height for x, y in outline):
        return Retake.CUT_OFF
    crop = site.cut_from(picture.pixels)
    quality = measure(core_of(crop))
    match judge(quality, LIMITS.min_photo_sharpness):
        case None:
            return Knuckle(crop, outline, quality)
        case Retake.BLURRED if finger.axis.width < AMPLE_WIDTH:
            return Retake.TOO_FAR
        case Retake.NO_KNUCKLE if not finger.has_tip:
            return Retake.CUT_OFF
        case Retake.BLANK:
            return Retake.NO_KNUCKLE
        case fault:
            return fault


def _fault_of_shape(silhouette: Silhouette, overall: Quality) -> Retake:
    if 0 < silhouette.radius < SPECK_RADIUS:
        return Retake.TOO_FAR
    is_cut_off = silhouette.sides_touched >= 2 and overall.edge > LIMITS.outline_edge / 2
    return Retake.CUT_OFF if is_cut_off else Retake.NO_HAND


def _fault_of_light(overview: Pixels, silhouette: Silhouette, overall: Quality) -> Retake | None:
    if overall.brightness < DIM_BRIGHTNESS and overall.edge < DIM_EDGE:
        return Retake.TOO_DARK
    red = np.atleast_3d(overview)[..., 0]  # the first colour of skin to burn out
    burnt_share = cv2.mean((red > MEASURING.white).astype(np.uint8), silhouette.mask)[0]
    return Retake.GLARE if burnt_share > MAX_BURNT_SHARE else None
