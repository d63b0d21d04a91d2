"""What the terminal shows: cues for the person, and a line for each prompt and answer."""

import time
from collections.abc import Callable, Mapping, Sequence

from knuckleid.terminal.signals import Cue, Signal

_RESULT_SECONDS = 1.5  # for which a result stays, although the hand has gone

Line = Mapping[str, object]


class Display:
    def __init__(self, signals: Sequence[Signal], write: Callable[[Line], object]) -> None:
        self._signals, self._write = signals, write
        self._cue, self._held_until = Cue.REST, 0.0
        self._prompt: str | None = None

    def prompt(self, prompt: str, advice: str | None) -> None:
        if prompt != self._prompt:
            self._prompt = prompt
            self._write({"prompt": prompt} | ({"advice": advice} if advice else {}))
        if prompt != Cue.SHOW or time.monotonic() > self._held_until:
            self._give(Cue(prompt))

    def result(self, cue: Cue, line: Line) -> None:
        self._prompt, self._held_until = None, time.monotonic() + _RESULT_SECONDS
        self._give(cue)
        self._write(line)

    def rest(self, *, is_good: bool) -> None:
        if time.monotonic() > self._held_until:
            if self._prompt in (Cue.TOGETHER, Cue.SPREAD):  # a presentation broke off
                self.prompt(Cue.SHOW, None)
            self._give(Cue.REST if is_good else Cue.FAULT)

    def _give(self, cue: Cue) -> None:
        if cue is not self._cue:
            self._cue = cue
            for signal in self._signals:
                signal.give(cue)
