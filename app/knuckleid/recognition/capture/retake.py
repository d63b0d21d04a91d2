"""Why a readable picture cannot be matched, and what to do about it."""

from enum import StrEnum


class Retake(StrEnum):
    """The values are stable codes that clients may rely on."""

    BLANK = "blank"
    TOO_DARK = "too_dark"
    GLARE = "glare"
    BLURRED = "blurred"
    NOISY = "noisy"
    TOO_SMALL = "too_small"
    NO_HAND = "no_hand"
    TOO_FAR = "too_far"
    CUT_OFF = "cut_off"
    NO_KNUCKLE = "no_knuckle"
    TILTED = "tilted"
    PALM = "palm"

    @property
    def advice(self) -> str:
        return _ADVICE[self]


_ADVICE = {
    Retake.BLANK: "The picture is empty. Hold the back of your hand in front of the camera.",
    Retake.TOO_DARK: "The picture is too dark. Add light or move towards it.",
    Retake.GLARE: "Glare hides the creases. Move out of direct light or turn off the flash.",
    Retake.BLURRED: "The picture is blurred. Hold still, and move back if the camera cannot focus.",
    Retake.NOISY: "The picture is too grainy. Add light, so that the camera needs less gain.",
    Retake.TOO_SMALL: "The picture has too few pixels. Send it at the camera's full resolution.",
    Retake.NO_HAND: "No hand was found. Hold the back of your whole hand up to the camera.",
    Retake.TOO_FAR: "The hand is too far away. Move it closer, until it fills the picture.",
    Retake.CUT_OFF: "The hand is cut off. Bring the whole of your fingers into the picture.",
    Retake.NO_KNUCKLE: "No knuckle creases are in view. Show the back of your fingers, held flat.",
    Retake.TILTED: "The hand is tilted. Hold it flat, with its back square to the camera.",
    Retake.PALM: "This is the palm. Turn your hand, so that its back faces the camera.",
}
