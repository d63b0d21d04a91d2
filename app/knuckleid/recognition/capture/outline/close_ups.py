"""A close-up of a few fingers to its usable knuckles, or to the reason why there are none."""

from dataclasses import dataclass
from statistics import mode

import cv2
import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.gate import LIMITS
from knuckleid.recognition.capture.images import Picture, to_grey
from knuckleid.recognition.capture.joint import find_joint
from knuckleid.recognition.capture.knuckle import Knuckle
from knuckleid.recognition.capture.nails import nail_odds
from knuckleid.recognition.capture.outline.fingers import Finger, trace_finger, tracing_layers
from knuckleid.recognition.capture.outline.silhouette import Silhouette
from knuckleid.recognition.capture.outline.skin import is_on_plain_ground, skin_maps
from knuckleid.recognition.capture.quality import MEASURING, Quality, measure
from knuckleid.recognition.capture.retake import Retake
from knuckleid.recognition.capture.site import CUTTING, Site


@dataclass(frozen=True)
class CloseUps:
    """Lengths and strengths are in finger widths."""

    # A finger's width over the silhouette's radius: for several that touch, and for a lone one.
    width_guesses: tuple[float, ...] = (0.7, 1.1, 1.7)
    least_traceable: float = 4  # pixels of the overview
    usual_most_length: float = 6  # a longer thing is a sliver of shadow, or a pen
    tipless_merit: float = 0.5  # a finger that leaves the picture is also found backwards
    clear_length: float = 2.8  # more than a thumb or a stray shape has
    clear_strength: float = 1.1
    most_fingers: int = 4
    usual_place: float = 3.0  # of the major knuckle, from the tip
    likely_places: tuple[float, float] = (2, 3.8)
    usual_share: float = 0.66  # of the length from the tip to the web
    web_weight: float = 0.55  # not more, because a trace can overshoot the web or stop at a ring
    place_spread: float = 0.6  # the minor knuckle, creased too, lies about 1.5 nearer to the tip
    nearest_major: float = 1.85  # from the tip; a nearer joint is the minor one
    least_direction: tuple[float, float] = (0.2, 0.04)  # without the tip in view, and with it
    most_edge_per_contrast: float = 4  # 98 knuckles in 100 have less
    least_evenness: float = 0.18  # knuckles have 0.2 or more
    witnesses: int = 3  # fingertips that make a palm; one pale nail can be as smooth as a pad
    palm_odds: float = -1
    dim_brightness: float = 0.12  # a lit hand on a dark ground has a stronger edge than this
    dim_edge: float = 0.15
    most_burnt: float = 0.6  # of what stands out


CLOSE_UPS = CloseUps()


def knuckles_in_close_up(picture: Picture) -> tuple[Knuckle, ...] | Retake:
    skins = skin_maps(picture.overview)
    plain = [skin for skin in skins if is_on_plain_ground(picture.overview, skin)]
    traced = [
        _fingers(Silhouette.of(skin), tracing_layers(picture.overview, skin)) for skin in plain
    ]
    fingers = max(traced, key=lambda each: sum(map(_merit, each)), default=[])
    found = _on_fingers(clear, picture) if (clear := list(filter(_is_clear, fingers))) else None
    if isinstance(found, tuple):
        return found
    silhouette = Silhouette.of(skins[0])
    shape = Retake.CUT_OFF if plain and silhouette.sides_touched >= 2 else Retake.NO_HAND
    # Bad light spoils the outline too, so it is the likelier cause of whatever went wrong.
    return _fault_of_light(picture, silhouette) or found or shape


def _fingers(silhouette: Silhouette, layers: Field) -> list[Finger]:
    """The best first, and each once: a square nail has two corners to start from."""
    widths = [
        max(g * silhouette.radius, CLOSE_UPS.least_traceable) for g in CLOSE_UPS.width_guesses
    ]
    traced = [trace_finger(layers, tip) for width in widths for tip in silhouette.tips(width)]
    kept: list[Finger] = []
    for finger in sorted(filter(None, traced), key=_merit, reverse=True):
        if all(_is_beside(finger, other) for other in kept):
            kept.append(finger)
    return kept[: CLOSE_UPS.most_fingers]


def _merit(finger: Finger) -> float:
    slenderness = max(finger.length / CLOSE_UPS.usual_most_length, 1)
    return finger.strength / slenderness**2 * (1 if finger.has_tip else CLOSE_UPS.tipless_merit)


def _is_beside(finger: Finger, other: Finger) -> bool:
    """Not on it, and of a like size and direction."""
    place, step = other.axis.place_of(finger.axis.point(2)), finger.axis.step / other.axis.step
    return abs(place.imag) > 0.6 and step.real > 0 and 0.5 < abs(step) < 1.6


def _is_clear(finger: Finger) -> bool:
    return finger.length > CLOSE_UPS.clear_length and finger.strength > CLOSE_UPS.clear_strength


def _on_fingers(traced: list[Finger], picture: Picture) -> tuple[Knuckle, ...] | Retake:
    if traced[0].axis.width * picture.overview_factor < CUTTING.ample_width:
        picture = picture.finer()
    fingers = [finger.enlarged(picture.overview_factor) for finger in traced]
    tips = [finger.axis for finger in fingers if finger.has_tip]
    if len(tips) >= CLOSE_UPS.witnesses and nail_odds(picture.pixels, tips) < CLOSE_UPS.palm_odds:
        return Retake.PALM
    found = [_on_finger(finger, picture) for finger in fingers]
    knuckles = tuple(each for each in found if isinstance(each, Knuckle))
    return knuckles or mode(each for each in found if isinstance(each, Retake))


def _on_finger(finger: Finger, picture: Picture) -> Knuckle | Retake:
    joint = find_joint(picture.pixels, finger.axis, *_expected_joint(finger))
    if finger.has_tip and joint.place < CLOSE_UPS.nearest_major:
        return Retake.CUT_OFF
    site = Site(finger.axis_at(joint.place), finger.centres, finger.widths, joint.bare)
    found = site.knuckle(picture)
    if isinstance(found, Knuckle) and not _is_creased_skin(found.quality, finger.has_tip):
        return Retake.NO_KNUCKLE
    return found


def _is_creased_skin(quality: Quality, has_tip: bool) -> bool:
    """Many things in a room are shaped like one finger, but lack its creases."""
    return (
        quality.direction > CLOSE_UPS.least_direction[has_tip]
        and quality.edge < CLOSE_UPS.most_edge_per_contrast * quality.contrast
        and quality.evenness > CLOSE_UPS.least_evenness
    )


def _expected_joint(finger: Finger) -> tuple[float, float]:
    """Its place from the finger's start, and the spread of that."""
    if not finger.has_tip:
        return min(finger.length / 2, CLOSE_UPS.usual_place), 2 * CLOSE_UPS.place_spread
    by_web = CLOSE_UPS.usual_share * finger.length
    blend = CLOSE_UPS.usual_place + CLOSE_UPS.web_weight * (by_web - CLOSE_UPS.usual_place)
    return float(np.clip(blend, *CLOSE_UPS.likely_places)), CLOSE_UPS.place_spread


def _fault_of_light(picture: Picture, silhouette: Silhouette) -> Retake | None:
    overall = measure(to_grey(picture.overview))
    if overall.brightness < CLOSE_UPS.dim_brightness and overall.edge < CLOSE_UPS.dim_edge:
        return Retake.TOO_DARK
    if max(overall.contrast, overall.edge) < LIMITS.min_contrast:
        return Retake.BLANK
    red = np.atleast_3d(picture.overview)[..., 0]  # the first colour of skin to burn out
    burnt_share = cv2.mean((red > MEASURING.white).astype(np.uint8), silhouette.mask)[0]
    return Retake.GLARE if burnt_share > CLOSE_UPS.most_burnt else None
