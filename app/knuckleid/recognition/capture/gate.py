"""Judges whether a crop may reach the matcher.

What must not pass is whatever looks alike in everyone: outlines, plain backgrounds and regular
patterns. A refused knuckle turns a person away, so the limits lie well outside what real crops
from a scanner and from a camera measure. That range is given beside each.
"""

from knuckleid.recognition.capture.quality import Quality
from knuckleid.recognition.capture.retake import Retake

MIN_BRIGHTNESS = 0.04
MAX_GLARE = 0.75  # up to this, three crops in four still match from what is left
MIN_CONTRAST, FAINT_CONTRAST, BOLD_CONTRAST = 0.002, 0.025, 0.04  # 0.005 to 0.044
MAX_GRAIN = 1.45  # 0.6 to 1.1
MIN_CROP_SHARPNESS, PRINT_SHARPNESS = 0.3, 1.7  # 0.55 to 1.5
MIN_PHOTO_SHARPNESS = 0.18  # a knuckle has few of a photo's pixels, and others beside it to help
MIN_EVENNESS, PATCHY_EVENNESS, MAX_EVENNESS = 0.1, 0.28, 0.73  # 0.21 to 0.67
SEAM_ALIGNMENT, MAX_ALIGNMENT = 0.8, 0.9  # 0.05 to 0.77
SEAM_EVENNESS = 0.2
OUTLINE_EDGE, MAX_EDGE = 0.055, 0.11  # 0.01 to 0.04
PRINT_SHADING = 0.13  # 0.16 to 0.46
NOISE_EVENNESS, NOISE_ALIGNMENT = 0.58, 0.16  # smooth noise is more even, and less aligned
SKIN_DIRECTION, SKIN_GRAIN, SKIN_SHADING, SKIN_EDGE_PER_CONTRAST = 0.15, 1.05, 0.2, 3.5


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
    if _is_scene(quality) or _is_pattern(quality):
        return Retake.NO_KNUCKLE
    if quality.sharpness < min_sharpness or quality.contrast < MIN_CONTRAST:
        return Retake.BLURRED
    return None if _has_creases(quality) else Retake.NO_KNUCKLE


def is_plainly_knuckle(quality: Quality) -> bool:
    """For a crop whose own contrast is lost: each other measure must be in the range of skin."""
    return (
        judge(quality, MIN_CROP_SHARPNESS) is None
        and quality.direction > max(SKIN_DIRECTION, quality.alignment / 2)
        and quality.alignment < SEAM_ALIGNMENT
        and quality.evenness > SEAM_EVENNESS
        and quality.sharpness < PRINT_SHARPNESS
        and quality.grain < SKIN_GRAIN
        and quality.shading > SKIN_SHADING
        and quality.edge < SKIN_EDGE_PER_CONTRAST * quality.contrast
    )


def may_hold_outline(quality: Quality) -> bool:
    """Too little to refuse a crop for: a few knuckles in a hundred measure like this."""
    return quality.evenness < 1.2 * PATCHY_EVENNESS or quality.edge > 0.65 * OUTLINE_EDGE


def _is_scene(quality: Quality) -> bool:
    """Skin has detail everywhere. A scene has plain parts, and steps between them."""
    edge_of_creases = 6 * quality.contrast * quality.evenness  # the most that deep folds explain
    has_outline = quality.edge > min(max(edge_of_creases, OUTLINE_EDGE), MAX_EDGE)
    is_bold = quality.contrast > BOLD_CONTRAST or quality.sharpness > PRINT_SHARPNESS
    return has_outline or quality.evenness < (PATCHY_EVENNESS if is_bold else MIN_EVENNESS)


def _is_pattern(quality: Quality) -> bool:
    """Print has two tones. Wood, cloth and the seams between fingers are too straight or even."""
    is_print = quality.shading < PRINT_SHADING and quality.contrast > FAINT_CONTRAST
    most_aligned = SEAM_ALIGNMENT if quality.evenness < SEAM_EVENNESS else MAX_ALIGNMENT
    return is_print or quality.alignment > most_aligned or quality.evenness > MAX_EVENNESS


def _has_creases(quality: Quality) -> bool:
    """The deeper creases are, the more clearly they cross the finger. Faint ones need not."""
    is_like_noise = quality.evenness > NOISE_EVENNESS and quality.alignment < NOISE_ALIGNMENT
    is_faint = quality.contrast < FAINT_CONTRAST and not is_like_noise
    return is_faint or quality.direction > 0.04 + 2 * quality.contrast + quality.edge
