"""Judges whether a crop may reach the matcher.

What must not pass is whatever looks alike in everyone: outlines, plain backgrounds and regular
patterns. A refused knuckle turns a person away, so the limits lie well outside what real crops
from a scanner and from a camera measure.
"""

from dataclasses import dataclass

from knuckleid.recognition.capture.quality import Quality
from knuckleid.recognition.capture.retake import Retake


@dataclass(frozen=True)
class Limits:
    """In the units of `Quality`. Beside a limit stands the range that real skin measures."""

    min_brightness: float = 0.04  # below this, a sensor's noise outweighs any crease
    max_glare: float = 0.75  # up to this, three crops in four still match from what is left
    min_contrast: float = 0.002  # skin: 0.005 to 0.044
    faint_contrast: float = 0.025  # fainter creases need not clearly cross the finger
    bold_contrast: float = 0.04  # a bolder crop must be as even as skin, or it is a scene
    max_grain: float = 1.45  # skin: 0.6 to 1.1
    min_crop_sharpness: float = 0.3  # skin: 0.55 to 1.5
    print_sharpness: float = 1.7  # print and screens are sharper than any skin
    # lower, since a knuckle has few of a photo's pixels, and others beside it to help
    min_photo_sharpness: float = 0.18
    min_evenness: float = 0.1  # skin: 0.21 to 0.67
    patchy_evenness: float = 0.28  # a bold crop that is patchier has plain parts
    max_evenness: float = 0.73  # only cloth and noise are more even
    max_alignment: float = 0.9  # skin: 0.05 to 0.77
    seam_alignment: float = 0.8  # the gaps between fingers are as parallel as this
    seam_evenness: float = 0.2  # and as patchy as this
    outline_edge: float = 0.055  # skin: 0.01 to 0.04
    max_edge: float = 0.11  # no fold is deep enough to explain a steeper step
    print_shading: float = 0.13  # skin: 0.16 to 0.46
    noise_evenness: float = 0.58  # smooth noise is more even than this
    noise_alignment: float = 0.16  # and less aligned than this
    # these four are the usual range of skin, for a crop whose own contrast is lost
    skin_direction: float = 0.15
    skin_grain: float = 1.05
    skin_shading: float = 0.2
    skin_edge_per_contrast: float = 3.5


LIMITS = Limits()


def judge(quality: Quality, min_sharpness: float, is_on_hand: bool = False) -> Retake | None:
    """What is wrong with a crop whose finger lies across, or None if it is fit to match.

    Where landmarks put it on a hand, its texture need not prove that it is skin.
    """
    if quality.brightness < LIMITS.min_brightness:
        return Retake.TOO_DARK
    if quality.glare > LIMITS.max_glare:
        return Retake.GLARE
    if quality.contrast < LIMITS.min_contrast and quality.edge < LIMITS.min_contrast:
        return Retake.BLANK
    if quality.grain > LIMITS.max_grain:
        return Retake.NOISY
    if quality.edge > LIMITS.max_edge:
        return Retake.NO_KNUCKLE
    if not is_on_hand and (_is_scene(quality) or _is_pattern(quality)):
        return Retake.NO_KNUCKLE
    if quality.sharpness < min_sharpness or quality.contrast < LIMITS.min_contrast:
        return Retake.BLURRED
    return None if is_on_hand or _has_creases(quality) else Retake.NO_KNUCKLE


def is_plainly_knuckle(quality: Quality) -> bool:
    """For a crop whose own contrast is lost: each other measure must be in the range of skin."""
    return (
        judge(quality, LIMITS.min_crop_sharpness) is None
        and quality.direction > max(LIMITS.skin_direction, quality.alignment / 2)
        and quality.alignment < LIMITS.seam_alignment
        and quality.evenness > LIMITS.seam_evenness
        and quality.sharpness < LIMITS.print_sharpness
        and quality.grain < LIMITS.skin_grain
        and quality.shading > LIMITS.skin_shading
        and quality.edge < LIMITS.skin_edge_per_contrast * quality.contrast
    )


def may_hold_outline(quality: Quality) -> bool:
    """Too little to refuse a crop for: a few knuckles in a hundred measure like this."""
    return (
        quality.evenness < 1.2 * LIMITS.patchy_evenness or quality.edge > 0.65 * LIMITS.outline_edge
    )


def _is_scene(quality: Quality) -> bool:
    """Skin has detail everywhere. A scene has plain parts, and steps between them."""
    edge_of_creases = 6 * quality.contrast * quality.evenness  # the most that deep folds explain
    has_outline = quality.edge > max(edge_of_creases, LIMITS.outline_edge)
    is_bold = quality.contrast > LIMITS.bold_contrast or quality.sharpness > LIMITS.print_sharpness
    return has_outline or quality.evenness < (
        LIMITS.patchy_evenness if is_bold else LIMITS.min_evenness
    )


def _is_pattern(quality: Quality) -> bool:
    """Print has two tones. Wood, cloth and the seams between fingers are too straight or even."""
    is_print = quality.shading < LIMITS.print_shading and quality.contrast > LIMITS.faint_contrast
    most_aligned = (
        LIMITS.seam_alignment if quality.evenness < LIMITS.seam_evenness else LIMITS.max_alignment
    )
    return is_print or quality.alignment > most_aligned or quality.evenness > LIMITS.max_evenness


def _has_creases(quality: Quality) -> bool:
    """The deeper creases are, the more clearly they cross the finger. Faint ones need not."""
    is_like_noise = (
        quality.evenness > LIMITS.noise_evenness and quality.alignment < LIMITS.noise_alignment
    )
    is_faint = quality.contrast < LIMITS.faint_contrast and not is_like_noise
    return is_faint or quality.direction > 0.04 + 2 * quality.contrast + quality.edge
