"""Trying each part of a terminal once, and saying what to mend."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from knuckleid.client.calls import Client
from knuckleid.client.tokens import Claims
from knuckleid.errors import KnuckleidError, SetupError
from knuckleid.terminal.assembly import Parts
from knuckleid.terminal.camera import Camera, Frame
from knuckleid.terminal.cards import CardReader
from knuckleid.terminal.signals import Cue
from knuckleid.terminal.trust import token_checker

_WATCH_SECONDS, _PATIENCE_SECONDS, _CUE_SECONDS = 2, 12, 0.7
_LEAST_RATE, _LEAST_SIDE, _LEAST_BRIGHTNESS = 7.5, 480, 25
_MOST_SKEW = timedelta(seconds=2)  # the service tells its time in whole seconds


@dataclass
class Checkup:
    """`open_as` is the card to open the door with, or empty for none. With None it stays shut."""

    client: Client
    parts: Parts
    open_as: str | None = None
    _frame: Frame | None = None

    def run(self) -> Iterator[tuple[str, bool, str]]:
        """For each part: its name, whether it works, and what was found."""
        checks: dict[str, Callable[[], str]] = {
            "camera": self._camera,
            "key": self._key,
            "clock": self._clock,
            "live": self._live,
            "output": self._output,
        }
        if self.parts.card_reader:
            checks["cards"] = self._cards
        if self.parts.lamps or self.parts.buzzer or self.parts.speaker:
            checks["signals"] = self._signals
        for name, check in checks.items():
            try:
                yield name, True, check()
            except KnuckleidError as error:
                yield name, False, str(error)

    def _camera(self) -> str:
        faults: list[str | None] = []
        frames: list[float] = []
        with Camera(self.parts.source, faults.append) as camera, camera.attentive():
            _wait_until(lambda: bool(faults) or camera.has_ended)
            while frame := camera.frame(after=frames[-1] if frames else 0):
                self._frame = frame
                frames.append(frame.at)
                if frame.at - frames[0] > _WATCH_SECONDS:
                    break
        if any(faults) or not self._frame or len(frames) < 2:
            raise SetupError(next(filter(None, faults), "The camera gives no moving picture."))
        height, width = self._frame.pixels.shape[:2]
        rate = (len(frames) - 1) / (frames[-1] - frames[0])
        found = f"{width}x{height} at {rate:.0f} frames a second."
        if rate < _LEAST_RATE or min(height, width) < _LEAST_SIDE:
            raise SetupError(f"{found} Set it to at least 640x480 and 8 frames a second.")
        if self._frame.pixels.mean() < _LEAST_BRIGHTNESS:
            raise SetupError(f"{found} The picture is dark. Add light, or take off the cap.")
        return found

    def _key(self) -> str:
        token_checker(self.client, self.parts.public_keys)
        kept, theirs = self.parts.public_keys, self.client.read_public_keys()
        if kept and type(theirs).model_validate_json(kept.read_text()) != theirs:
            raise SetupError(f"The service's key is not in {kept}. If you changed it, delete that.")
        return f"It is of the door {self.client.read_own_key().name!r}."

    def _clock(self) -> str:
        skew = abs(self.client.clock_difference())
        if skew > _MOST_SKEW:
            raise SetupError(f"It is {skew.total_seconds():.0f} s off the service's. Turn NTP on.")
        return "It agrees with the service's."

    def _live(self) -> str:
        if not self._frame:
            raise SetupError("Not tried, since there is no picture.")
        with self.client.live() as live:
            reply = live.send(self._frame.jpeg())
        seen = (reply.advice or "No hand.") if reply.prompt == "show" else "A usable hand."
        return f"The service takes frames. Of this one it says: {seen}"

    def _output(self) -> str:
        with self.parts.opener() as opener:
            if opener is None:
                return "There is none, so answers are only printed."
            _wait_until(lambda: not opener.fault())
            if self.open_as is not None:
                nobody: dict[str, Any] = dict.fromkeys(("sub", "door", "gallery"), "")
                opener.open(Claims.model_construct(None, card=self.open_as or None, **nobody))
                time.sleep(_WATCH_SECONDS)
            if fault := opener.fault():
                raise SetupError(fault)
        return "It is ready. --open tries the lock." if self.open_as is None else "It has opened."

    def _cards(self) -> str:
        faults: list[str | None] = []
        CardReader(self.parts.card_reader or "", faults.append)
        _wait_until(lambda: bool(faults))
        if any(faults):
            raise SetupError(f"{faults[0]} Is the user in the group `input`?")
        return "The reader can be read."

    def _signals(self) -> str:
        cues = Cue.TOGETHER, Cue.SPREAD, Cue.OPEN, Cue.REFUSED
        with self.parts.signals() as signals:
            for cue in cues:
                for signal in signals:
                    signal.give(cue)
                time.sleep(_CUE_SECONDS)
        return f"You should have seen or heard: {', '.join(cues)}."


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
