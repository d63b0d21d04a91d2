import os
from contextlib import closing

import numpy as np

from knuckleid.terminal.signals import LAMPS, Buzzer, Cue, Lamps, Speaker
from tests.service import eventually


def test_each_prompt_and_result_lights_its_own_lamp_alone(pins):
    numbers = dict(zip(LAMPS, "5678", strict=True))
    with closing(Lamps(numbers)) as lamps:
        for cue in (*LAMPS, Cue.REST):
            lamps.give(Cue.SHOW)
            eventually(lambda: pins.pin(5).state and pins.pin(6).state)
            lamps.give(cue)
            lit = [name for name, number in numbers.items() if pins.pin(number).state]
            assert lit == ([] if cue is Cue.REST else [cue])


def test_the_buzzer_ends_high_for_spread_and_low_for_together_and_falls_silent(pins):
    pin = pins.pin(12)
    with closing(Buzzer("12")) as buzzer:
        for cue, last in ((Cue.SPREAD, 880), (Cue.TOGETHER, 440)):
            pin.clear_states()
            buzzer.give(cue)
            eventually(lambda: len(pin.states) > 2 and pin.state == 0)
            assert pin.frequency == last


def test_the_speaker_plays_a_rising_pitch_for_spread(tmp_path, monkeypatch):
    (tmp_path / "aplay").write_text(f"#!/bin/sh\ncat > {tmp_path}/sound\n")
    (tmp_path / "aplay").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with closing(Speaker()) as speaker:
        speaker.give(Cue.SPREAD)
    notes = np.fromfile(tmp_path / "sound", "<i2").reshape(2, -1)
    pitches = np.abs(np.fft.rfft(notes)).argmax(axis=1) * 16_000 / notes.shape[1]
    assert np.allclose(pitches, [440, 880], atol=12)
