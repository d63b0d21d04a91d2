import json
import shlex
import sys
from contextlib import closing

import pytest
from osdp import commands

from knuckleid.errors import SetupError
from knuckleid.terminal.outputs import OutputError, command, osdp_reader
from knuckleid.terminal.outputs.command import Command
from knuckleid.terminal.outputs.osdp_reader import Bus, OsdpReader
from knuckleid.terminal.outputs.relay import Relay
from knuckleid.terminal.outputs.wiegand import wiegand
from tests.service import eventually
from tests.terminal.hardware import KEY, bits_of, claims, panel_on


@pytest.mark.parametrize("active_low", [False, True])
def test_a_relay_is_off_at_the_start_after_its_pulse_and_at_the_end(pins, active_low):
    pin = pins.pin(17)
    with closing(Relay("17", 0.05, active_low=active_low)) as relay:
        pin.clear_states()
        assert pin.state == active_low
        relay.open(claims())
        eventually(lambda: len(pin.states) == 3)
        assert pin.state == active_low and pin.states[2].timestamp >= 0.05
    with closing(Relay("17", 3600, active_low=active_low)) as relay:
        relay.open(claims())
        eventually(lambda: pin.state != active_low)
        with pytest.raises(SetupError, match="pin 17 cannot be used"):
            Relay("17", 1)
        pin.clear_states()
    assert pin.states[1].state == active_low and pin.function == "input"


def test_a_command_gets_the_subject_as_text_and_no_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("KNUCKLEID_API_KEY", "kid_secret")
    program = "import os, sys, json; json.dump(dict(os.environ), open(sys.argv[1], 'w'))"
    subject = "$(false); `false` 'é"
    with closing(Command(shlex.join([sys.executable, "-c", program, f"{tmp_path}/a b"]))) as opener:
        opener.open(claims(subject, "123"))
    seen = json.loads((tmp_path / "a b").read_text())
    assert (seen["KNUCKLEID_SUBJECT_ID"], seen["KNUCKLEID_CARD"]) == (subject, "123")
    assert "KNUCKLEID_API_KEY" not in list(seen) and opener.fault() is None


def test_a_command_that_is_missing_fails_or_hangs_is_a_fault(monkeypatch):
    monkeypatch.setattr(command, "_MOST_SECONDS", 0.2)
    for line in ("", "no-such-program", "echo 'open"):
        with pytest.raises(OutputError):
            Command(line)
    for line in ("false", "sleep 600"):
        with closing(Command(line)) as opener:
            opener.open(claims())
        assert "ended with status" in opener.fault()


def test_a_card_that_does_not_fit_is_never_cut_to_another():
    for card in (None, "04a1b2c3", "04:12:34:56", "1:65536", str(1 << 24), "-1"):
        with pytest.raises(OutputError):
            wiegand(card, 26)


@pytest.mark.parametrize(
    ("card", "bits"),
    [
        ("90:324", "0 01011010 0000000101000100 0"),
        ("1:1", "1 00000001 0000000000000001 0"),
        ("4660:3", "1 0001001000110100 0000000000000011 1"),
    ],
)
def test_the_panel_gets_the_card_over_the_secure_channel(line, key_file, card, bits):
    bits = bits.replace(" ", "")
    bus = Bus(line.port, card_bits=len(bits), key_file=key_file)
    with closing(OsdpReader(bus)) as reader, panel_on(line) as panel:
        eventually(lambda: not reader.fault() and panel.is_online(0))
        panel.submit_command(0, commands.Buzzer())
        reader.open(claims(card=card))
        assert bits_of(panel.get_event(0, 20)) == bits and panel.is_sc_active(0)


def test_a_panel_without_the_key_gets_no_card_unless_plain_text_is_asked_for(line, key_file):
    with pytest.raises(OutputError, match="--osdp-plain"):
        OsdpReader(Bus(line.port))
    with closing(OsdpReader(Bus(line.port, key_file=key_file))) as reader, panel_on(line, None):
        eventually(lambda: "no secure channel" in reader.fault())
        with pytest.raises(OutputError):
            reader.open(claims(card="1"))
    with closing(OsdpReader(Bus(line.port, plain=True))) as reader, panel_on(line, None) as panel:
        eventually(lambda: not reader.fault() and panel.is_online(0))
        reader.open(claims(card="1"))
        assert panel.get_event(0, 20).bits == 26


@pytest.mark.slow
def test_a_card_that_the_panel_did_not_fetch_in_time_is_withdrawn(line, key_file, monkeypatch):
    monkeypatch.setattr(osdp_reader, "_DELIVERY_SECONDS", 0.3)
    with closing(OsdpReader(Bus(line.port, key_file=key_file))) as reader, panel_on(line) as panel:
        eventually(lambda: not reader.fault() and panel.is_online(0))
        panel.stop()
        assert panel.get_event(0, 0.5) is None  # its last poll has been answered by now
        reader.open(claims(card="1"))
        assert panel.get_event(0, 1) is None
        panel.start()
        assert panel.get_event(0, 1) is None


@pytest.mark.slow
def test_in_install_mode_the_panel_sets_the_key_which_is_kept(line, tmp_path):
    bus = Bus(line.port, key_file=tmp_path / "osdp.key", install=True)
    with closing(OsdpReader(bus)) as reader, panel_on(line, flags=()):
        eventually(lambda: not reader.fault(), seconds=40)
    assert bus.key_file.read_text() == KEY.hex() and bus.key_file.stat().st_mode & 0o077 == 0
