"""A made-up person at a camera, who closes and spreads their fingers when asked."""

import time
from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from knuckleid.recognition.capture.images import Pixels
from knuckleid.recognition.synthetic.hands import draw_hand

POSES = 5  # that are drawn, from together to spread
SHOT = 7  # apart from those that tests and the demo enrol
TREMOR = 3  # pixels


class Follower:
    """How far fingers are spread, from 0 to 1, as they follow prompts by a clock."""

    def __init__(self, reaction: Callable[[], float], move: Callable[[], float], start: float = 0):
        self._reaction, self._move, self._start = reaction, move, start
        self._moves: list[tuple[float, float, float]] = []  # each one's time, duration and goal
        self._prompt = "show"

    def spread(self, prompt: str, at: float) -> float:
        if prompt not in (self._prompt, "show"):
            self._moves.append((at + self._reaction(), self._move(), float(prompt == "spread")))
        self._prompt = prompt
        spread, ends = self._start, [*(begin for begin, *_ in self._moves[1:]), at]
        for (begin, duration, goal), end in zip(self._moves, ends, strict=False):
            share = min(max((min(at, end) - begin) / duration, 0), 1)
            spread += (goal - spread) * share * share * (3 - 2 * share)
        return spread


class SyntheticPerson:
    """The hand is `synthetic_hand(hand)`. A print of it stays spread, whatever is asked."""

    def __init__(
        self, hand: int, is_print: bool = False, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._poses = [_pose(hand, pose) for pose in ([POSES - 1] if is_print else range(POSES))]
        self._clock, self._rng = clock, np.random.default_rng()
        self._follower = Follower(reaction=lambda: 0.3, move=lambda: 0.6)

    def frame(self, prompt: str) -> bytes:
        """A JPEG file of the hand as it is now, given the latest prompt."""
        spread = self._follower.spread(prompt, self._clock())
        pixels = self._poses[round(spread * (len(self._poses) - 1))]
        trembling = np.roll(pixels, self._rng.integers(-TREMOR, TREMOR + 1, 2), axis=(0, 1))
        trembling[:TREMOR], trembling[-TREMOR:] = pixels[:TREMOR], pixels[-TREMOR:]
        return cv2.imencode(".jpg", trembling, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


@lru_cache(maxsize=4 * POSES)
def _pose(hand: int, pose: int) -> Pixels:
    """In OpenCV's order of colours."""
    return draw_hand(hand, SHOT, spread=pose / (POSES - 1)).pixels[..., ::-1].copy()
