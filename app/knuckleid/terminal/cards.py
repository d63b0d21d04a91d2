"""A card reader that types the card's number and then Enter."""

import fcntl
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_KEPT_SECONDS = 10  # a card that was shown longer ago may be that of someone who has gone
_MOST_CHARACTERS = 64
_RECONNECT_SECONDS = 1

# From linux/input.h and linux/input-event-codes.h. Readers type as a US keyboard does.
_EVENT = struct.Struct("llHHi")  # seconds, microseconds, type, code, value
_KEY, _PRESSED, _GRAB = 1, 1, 0x40044590
_ROWS = {2: "1234567890-", 15: "\nqwertyuiop", 28: "\n", 30: "asdfghjkl:", 44: "zxcvbnm,./"}
_KEYPAD = {57: " ", 71: "789-456+1230", 96: "\n"}
_CHARACTERS = {
    code: character
    for first, row in (_ROWS | _KEYPAD).items()
    for code, character in enumerate(row, first)
}


class CardReader:
    """Holds the last card. `path` is an input device, or a file of lines, with - for the input.

    `report` is told what is wrong with the reader, or None once it works.
    """

    def __init__(self, path: str, report: Callable[[str | None], object]) -> None:
        self._path, self._report = path, report
        self._card, self._at = "", 0.0
        self._news = threading.Condition()
        threading.Thread(target=self._run, name="cards", daemon=True).start()

    def take(self, seconds: float) -> str | None:
        """The card that was just shown, or that is shown within that time."""
        with self._news:
            self._news.wait_for(self.has_card, seconds)
            card, self._card = self._card if self.has_card() else None, ""
            return card

    def has_card(self) -> bool:
        return bool(self._card) and time.monotonic() - self._at < _KEPT_SECONDS

    def _run(self) -> None:
        while True:
            try:
                with _opened(self._path) as file:
                    self._report(None)
                    self._read(_keys(file) if "event" in Path(self._path).name else _text(file))
            except OSError as error:
                self._report(f"The card reader {self._path} cannot be read: {error.strerror}.")
            else:
                if not Path(self._path).is_char_device() and not Path(self._path).is_fifo():
                    return  # reading it again would show its cards again
            time.sleep(_RECONNECT_SECONDS)

    def _read(self, characters: Iterator[str]) -> None:
        typed = ""
        for character in characters:
            if character not in "\r\n":
                typed = (typed + character)[: _MOST_CHARACTERS + 1]
                continue
            if typed.strip() and len(typed) <= _MOST_CHARACTERS:
                with self._news:
                    self._card, self._at = typed.strip(), time.monotonic()
                    self._news.notify_all()
            typed = ""


def _opened(path: str) -> BinaryIO:
    return open(sys.stdin.fileno() if path == "-" else path, "rb", buffering=0, closefd=path != "-")


def _text(file: BinaryIO) -> Iterator[str]:
    while received := file.read(256):
        # Serial readers frame the number with control characters.
        yield from (it for it in received.decode("ascii", "ignore") if it >= " " or it in "\r\n")


def _keys(file: BinaryIO) -> Iterator[str]:
    with suppress(OSError):  # else the numbers would also be typed at the login prompt
        fcntl.ioctl(file, _GRAB, 1)
    while event := file.read(_EVENT.size):
        *_, kind, code, value = _EVENT.unpack(event)
        if (kind, value) == (_KEY, _PRESSED) and code in _CHARACTERS:
            yield _CHARACTERS[code]
