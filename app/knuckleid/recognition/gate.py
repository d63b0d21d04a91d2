"""Judges whether a crop may reach the matcher.

Each limit lies well outside the range of real knuckles from three kinds of camera, because a
refused knuckle turns a person away. What must not pass is whatever looks alike in everyone:
outlines, plain backgrounds and regular patterns.
"""

from knuckleid.recognition.quality import Quality
from knuckleid.recognition.retake import Retake

MIN_BRIGHTNESS = 0.04
MAX_GLARE = 0.65  # nine crops in ten still match from what is left at this
MIN_CONTRAST = 0.002
MAX_GRAIN = 1.45
OUTLINE_EDGE = 0.055
MIN_CROP_SHARPNESS = 0.3
MIN_PHOTO_SHARPNESS = 0.18  # a knuckle has few of a photo's pixels, and others beside it to help


def judge(quality: Quality, min_sharpness: float) -> Retake | None:
    """What is wrong with a crop whose finger lies across, or None if it is fit to match."""
    if quality.brightness < MIN_BRIGHTNESS:
        return Retake.TOO_DARK
    if quality.glare > MAX_GLARE:
        return Retake.GLARE
    if quality.contrast < MIN_CONTRAST and quality.edge < MIN_CONTRAST:
        return Retake.BLANK
    if quality.grain > MAX_GRAIN:
        return Retake.NOISY
    if _has_background(quality) or _is_pattern(quality):
        return Retake.NO_KNUCKLE
    if quality.sharpness < min_sharpness or quality.contrast < MIN_CONTRAST:
        return Retake.BLURRED
    return None if _has_creases(quality) else Retake.NO_KNUCKLE


def may_hold_outline(quality: Quality) -> bool:
    """Too little to refuse a crop for: a few knuckles in a hundred measure like this."""
    return quality.evenness < 0.33 or quality.edge > 0.035


def _has_background(quality: Quality) -> bool:
    """Skin has detail everywhere. A scene has plain parts, and steps between them."""
    has_outline = quality.edge > min(
        max(6 * quality.contrast * quality.evenness, OUTLINE_EDGE), 0.11
    )
    is_cluttered = quality.evenness < 0.28 and (quality.contrast > 0.04 or quality.sharpness > 1.7)
    return has_outline or is_cluttered or quality.evenness < 0.1


def _is_pattern(quality: Quality) -> bool:
    """Print has two tones. Stripes, wood and cloth are too straight or too uniform."""
    is_seams = quality.alignment > 0.8 and quality.evenness < 0.2  # of fingers held together
    is_print = quality.shading < 0.13 and quality.contrast > 0.025
    return is_print or is_seams or quality.alignment > 0.9 or quality.evenness > 0.73


def _has_creases(quality: Quality) -> bool:
    """The deeper creases are, the more clearly they cross the finger. Faint ones need not."""
    is_faint_and_patchy = quality.contrast < 0.025 and quality.evenness < 0.58
    return quality.direction > 0.04 + 2 * quality.contrast + quality.edge or is_faint_and_patchy
