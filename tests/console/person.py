"""A synthetic person at the browser's camera, who follows the prompts that the page shows."""

import base64
import time
from pathlib import Path

from knuckleid.api.routes import live as route
from knuckleid.recognition.synthetic.people import SyntheticPerson


class _Clock:
    """Moved on by the service's looks at it, about two a frame, so that no load can hurry it."""

    def __init__(self):
        self.now = time.monotonic()

    def monotonic(self):
        self.now += 0.05
        return self.now


class Person:
    """Takes the camera's place in every page that is loaded from now on."""

    def __init__(self, page, monkeypatch):
        self._page, self._clock, self._present = page, _Clock(), None
        monkeypatch.setattr(route, "time", self._clock)
        page.expose_function("frameFor", self._frame_for)
        page.add_init_script(path=Path(__file__).with_suffix(".js"))

    def arrive(self, hand, is_print=False):
        self._present = SyntheticPerson(hand, is_print, lambda: self._clock.now)

    def leave(self):
        self._present = None

    def freeze_camera(self, is_frozen=True):
        self._page.evaluate("(isFrozen) => (window.isFrozen = isFrozen)", is_frozen)

    def _frame_for(self, prompt):
        return self._present and base64.b64encode(self._present.frame(prompt)).decode()
