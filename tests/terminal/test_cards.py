import os
import struct

import pytest

from knuckleid.terminal import cards
from knuckleid.terminal.cards import CardReader
from tests.service import eventually


def keystrokes(*codes):
    events = (((4, 4, 458782), (1, code, 1), (0, 0, 0), (1, code, 0)) for code in codes)
    return b"".join(struct.pack("llHHi", 0, 0, *event) for stroke in events for event in stroke)


TYPED = {
    "usb-reader-event-kbd": (keystrokes(11, 2, 42, 30, 33, 10, 28), "01af9"),
    "event3": (keystrokes(82, 79, 73, 96), "019"),
    "ttyUSB0": (b"\x020012345\r\n\x03", "0012345"),
    "lines": (b"9" * 100 + b"\n\n 90:324 \n77", "90:324"),
}


@pytest.mark.parametrize("name", TYPED)
def test_a_typed_card_is_taken_once(tmp_path, name):
    typed, card = TYPED[name]
    (tmp_path / name).write_bytes(typed)
    reader = CardReader(str(tmp_path / name), print)
    assert (reader.take(20), reader.take(0)) == (card, None)


def test_a_reader_that_comes_late_is_found_and_an_old_card_is_forgotten(tmp_path, monkeypatch):
    faults = []
    reader = CardReader(str(tmp_path / "reader"), faults.append)
    assert "cannot be read" in eventually(lambda: faults)[0]
    os.mkfifo(tmp_path / "reader")
    (tmp_path / "reader").write_text("123\n")
    eventually(reader.has_card)
    monkeypatch.setattr(cards, "_KEPT_SECONDS", 0)
    assert reader.take(0) is None and faults[-1] is None
