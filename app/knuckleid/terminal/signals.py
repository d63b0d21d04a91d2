"""Telling the person at the door what to do and how it went, by lamps and tones."""

import shutil
import subprocess
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from typing import Protocol

import numpy as np

from knuckleid.errors import SetupError
from knuckleid.terminal.gpio import claiming


class Cue(StrEnum):
    REST = "rest"
    SHOW = "show"
    TOGETHER = "together"
    SPREAD = "spread"
    OPEN = "open"
    REFUSED = "refused"
    RETAKE = "retake"
    FAULT = "fault"


class Signal(Protocol):
    def give(self, cue: Cue) -> None:
        """Begin to show or play it, in place of the last, and return at once."""

    def close(self) -> None: ...


LAMPS = (Cue.TOGETHER, Cue.SPREAD, Cue.OPEN, Cue.REFUSED)  # each is lit for the cue of its name
_BLINKING = {
    Cue.SHOW: ({Cue.TOGETHER, Cue.SPREAD}, 0.5),
    Cue.RETAKE: ({Cue.REFUSED}, 0.15),
    Cue.FAULT: ({Cue.REFUSED}, 1.0),
}
# In hertz, a note every _NOTE_SECONDS. The pitch opens and closes as the fingers should.
_MELODIES = {
    Cue.SHOW: (660,),
    Cue.TOGETHER: (880, 440),
    Cue.SPREAD: (440, 880),
    Cue.OPEN: (523, 659, 784, 1047, 1047),
    Cue.REFUSED: (262,) * 6,
    Cue.RETAKE: (330, 0, 330),
    Cue.FAULT: (262, 0, 262, 0, 262),
}
_NOTE_SECONDS, _RATE = 0.09, 16_000


class Lamps:
    def __init__(self, pins: Mapping[Cue, str]) -> None:
        self._lamps = {}
        for name, pin in pins.items():
            with claiming(pin) as gpiozero:
                self._lamps[name] = gpiozero.LED(pin)

    def give(self, cue: Cue) -> None:
        blinking, seconds = _BLINKING.get(cue, (set(), 0))
        for name, lamp in self._lamps.items():
            if name in blinking:
                lamp.blink(seconds, seconds)
            else:
                lamp.value = name is cue

    def close(self) -> None:
        for lamp in self._lamps.values():
            lamp.close()


class _Tones:
    """Plays melodies in a thread. A new cue cuts the last one short."""

    def __init__(self) -> None:
        self._player, self._outdated = ThreadPoolExecutor(1, "tones"), threading.Event()

    def give(self, cue: Cue) -> None:
        if cue in _MELODIES:
            self._outdated.set()
            self._outdated = threading.Event()
            self._player.submit(self._play, _MELODIES[cue], self._outdated)

    def close(self) -> None:
        self._player.shutdown()

    def _play(self, melody: tuple[int, ...], outdated: threading.Event) -> None:
        raise NotImplementedError


class Buzzer(_Tones):
    """A passive piezo buzzer on a pin."""

    def __init__(self, pin: str) -> None:
        super().__init__()
        with claiming(pin) as gpiozero:
            self._device = gpiozero.PWMOutputDevice(pin)

    def close(self) -> None:
        super().close()
        self._device.close()

    def _play(self, melody: tuple[int, ...], outdated: threading.Event) -> None:
        for hertz in melody:
            self._device.frequency = hertz or self._device.frequency
            self._device.value = 0.5 if hertz else 0
            outdated.wait(_NOTE_SECONDS)
        self._device.off()


class Speaker(_Tones):
    """The computer's default sound output."""

    def __init__(self) -> None:
        super().__init__()
        if not shutil.which("aplay"):
            raise SetupError("The speaker needs `aplay`, from the package alsa-utils.")

    def _play(self, melody: tuple[int, ...], outdated: threading.Event) -> None:
        pitch = np.repeat(melody, round(_NOTE_SECONDS * _RATE))
        wave = 20_000 * np.sin(2 * np.pi * np.cumsum(pitch) / _RATE) * (pitch > 0)
        words = ["aplay", "-q", "-t", "raw", "-f", "S16_LE", "-r", str(_RATE)]
        with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as player:
            assert player.stdin
            player.stdin.write(wave.astype("<i2").tobytes())
            player.stdin.close()
            while player.poll() is None:
                if outdated.wait(0.02):
                    player.terminate()
                    return
