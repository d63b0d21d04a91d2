"""A doorway before a camera: an empty room, and synthetic people who read the terminal's lines."""

import time

import cv2
import numpy as np

from knuckleid.recognition.synthetic.hands import BACKGROUND
from knuckleid.recognition.synthetic.people import SyntheticPerson
from tests.service import eventually


def _decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


class Doorway:
    def __init__(self, clock=time.monotonic):
        self._clock = clock
        self.lines, self.person, self._prompt = [], None, "show"
        self._room = np.full_like(_decoded(SyntheticPerson(1).frame("show")), BACKGROUND[::-1])

    def scene(self):
        person = self.person
        return _decoded(person.frame(self._prompt)) if person else self._room

    def read(self, line):
        self._prompt = line.get("prompt", "show")
        self.lines.append(line)

    @property
    def results(self):
        return [line for line in self.lines if "prompt" not in line]

    def arrive(self, hand):
        """Returns the result. The hand stays, and trembles, until `person` is None again."""
        before = len(self.results)
        self.person = SyntheticPerson(hand, clock=self._clock)
        return eventually(lambda: self.results[before:], seconds=90)[0]
