"""The accuracy that docs/accuracy-and-speed.md claims. Run with -s to see the figures.

The matcher was tuned on PolyU's first fifty people. These tests use the other forty-nine.
"""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import pair_score
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.training.fitting import train
from tests.capture.pictures import CHANGES, captured, to_bytes
from tests.matching.changes import OF_SENSORS
from tests.matching.galleries import gallery_of, identify
from tests.service import COMMAND

pytestmark = pytest.mark.real_images
SHARED = Path(__file__).parents[3] / "shared"
FIRST_VISIT, SECOND_VISIT = slice(0, 3), slice(6, 12)


def folders():
    return sorted((SHARED / "data" / "polyu").iterdir())[200:]


@cache
def fingers():
    return [[np.asarray(Image.open(f)) for f in sorted(each.iterdir())] for each in folders()]


@cache
def site():
    """A trained gallery, the fingers in it, and those of every third person, who are strangers."""
    enrolled = [n for n in range(len(fingers())) if n // 4 % 3 < 2]
    crops = [crop for n in enrolled for crop in fingers()[n][FIRST_VISIT]]
    subjects = [n for n in enrolled for _ in range(3)]
    strangers = sorted(set(range(len(fingers()))) - set(enrolled))
    return gallery_of(crops, subjects, train(crops, subjects).model), enrolled, strangers


def who(*images):
    pictures = [[Probe(k.crop) for k in captured(image).knuckles] for image in images]
    return site()[0].identify(pictures, IDENTIFY_RATE).subject


def trial(folder, *options):
    words = [sys.executable, SHARED / "tools" / "trial.py", folder, "--command", COMMAND, *options]
    figures = json.loads(subprocess.check_output(words))
    print(figures)
    assert figures["misidentified"] == figures["enrolments_refused"] == 0
    return figures


def test_the_service_knows_people_weeks_later_and_refuses_strangers(tmp_path, monkeypatch):
    monkeypatch.setenv("KNUCKLEID_TRAINING_NICENESS", "0")
    for folder in folders():
        (tmp_path / folder.name).symlink_to(folder)
    figures = trial(tmp_path, "--enrol", "3", "--probe-from", "7")
    assert figures["fnir_percent"] <= 0.3
    assert figures["strangers_admitted"] == 0
    assert figures["features_selected"] <= figures["features_total"] / 3


def test_another_sensor_needs_no_setting():
    figures = trial(SHARED / "data" / "contactless", "--no-training")
    assert figures["missed"] == figures["strangers_admitted"] == 0


def test_pairs_are_told_apart_and_strangers_score_as_promised():
    templates = [Template.of(finger[0]) for finger in fingers()]
    probes = [Probe(finger[6]) for finger in fingers()]
    scores = np.array([[pair_score(p, template) for template in templates] for p in probes])
    impostors = scores[~np.eye(len(scores), dtype=bool)]
    print(f"lowest genuine {scores.diagonal().min():.1f}, highest impostor {impostors.max():.1f}")
    assert scores.diagonal().min() > np.quantile(impostors, 0.999)
    for score in (1, 2, 3, 4):
        assert (impostors >= score).mean() <= 10**-score


def share_missed(name, change):
    """Fails if the change lets a stranger in."""
    _, enrolled, strangers = site()
    missed = [who(change(image)) != n for n in enrolled for image in fingers()[n][6:8]]
    admitted = [who(change(image)) is not None for n in strangers for image in fingers()[n][6:8]]
    print(f"{name}: missed {sum(missed)}/{len(missed)}, let in {sum(admitted)}/{len(admitted)}")
    assert not any(admitted)
    return np.mean(missed)


def test_changed_probes_are_still_known_and_strangers_are_not():
    for name, change in CHANGES.items():
        assert share_missed(name, change) <= 0.02
    # PolyU is bright as it is. A fifth more burns out most of some crops, and twice as much all.
    assert share_missed("20% brighter", lambda image: to_bytes(image * 1.2)) <= 0.04
    share_missed("twice as bright", lambda image: to_bytes(image * 2.0))


def test_a_dark_sensor_may_become_twice_as_bright():
    shots = [sorted(each.iterdir()) for each in sorted((SHARED / "data" / "contactless").iterdir())]
    pixels = [[np.asarray(Image.open(path)) for path in finger] for finger in shots]
    crops = [captured(finger[0]).knuckles[0].crop for finger in pixels]
    gallery = gallery_of(crops, range(len(crops)))
    for number, finger in enumerate(pixels):
        for image in finger[1:]:
            brighter = captured(to_bytes(image * 2.0)).knuckles[0].crop
            assert identify(gallery, brighter).subject == number


def test_more_frames_or_fingers_let_no_stranger_in():
    _, enrolled, strangers = site()
    assert all(who(*fingers()[n][SECOND_VISIT]) == n for n in enrolled)
    assert all(who(*fingers()[n][SECOND_VISIT]) is None for n in strangers)
    for first in strangers[::4]:
        for shot in range(0, 12, 3):
            assert who(*(finger[shot] for finger in fingers()[first : first + 4])) is None


@pytest.mark.parametrize("sensor", OF_SENSORS)
def test_what_every_picture_shares_does_not_lift_strangers(sensor):
    change, some = OF_SENSORS[sensor], fingers()[::4]
    templates = [Template.of(change(finger[0])) for finger in some]
    probes = [Probe(change(finger[6])) for finger in some]
    scores = np.array([[pair_score(p, template) for template in templates] for p in probes])
    impostors = scores[~np.eye(len(scores), dtype=bool)]
    over = int((impostors >= 3).sum())
    print(f"{sensor}: {over} of {len(impostors)} score 3 or more")
    assert binomtest(over, len(impostors), 1e-3, alternative="greater").pvalue > 0.05
