"""Which crops may reach the matcher, and which way up."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images

from knuckleid.recognition.capture.reading import Retake
from knuckleid.recognition.enrolling import fault_for_enrolment
from knuckleid.recognition.synthetic import synthetic_crop
from knuckleid.recognition.synthetic.hands import draw_hand
from tests.capture.pictures import (
    CHANGES,
    NOT_KNUCKLES,
    blurred,
    captured,
    not_a_knuckle,
    ribs,
    rings,
    shrunk,
    stretched,
    to_bytes,
)

CROPS = [synthetic_crop(finger) for finger in range(10)]
SPOILED = {
    Retake.BLANK: lambda crop: np.full_like(crop, 128),
    Retake.TOO_DARK: lambda crop: crop // 30,
    Retake.GLARE: lambda crop: to_bytes(crop * 2.5),
    Retake.BLURRED: lambda crop: blurred(crop, 4),
    Retake.NOISY: lambda crop: to_bytes(np.random.default_rng(0).normal(crop, 40)),
    Retake.TOO_SMALL: lambda crop: shrunk(crop, 0.25),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_crop_is_still_one_crop(change):
    assert [len(captured(CHANGES[change](crop)).knuckles) for crop in CROPS] == [1] * len(CROPS)


def test_glare_on_the_middle_leaves_enough_to_match():
    highlight = 1 + 0.9 * np.exp(-(np.linspace(-2, 2, 220) ** 2))
    for crop in CROPS:
        [knuckle] = captured(to_bytes(crop * highlight * 190 / crop.mean())).knuckles
        assert knuckle.quality.glare > 0.3


@pytest.mark.parametrize("reason", SPOILED)
def test_a_spoiled_crop_gets_its_reason(reason):
    assert {captured(SPOILED[reason](crop)).retake for crop in CROPS} == {reason}


@pytest.mark.parametrize("kind", NOT_KNUCKLES)
def test_patterns_are_refused(kind):
    assert [seed for seed in range(12) if captured(not_a_knuckle(kind, seed)).knuckles] == []


@pytest.mark.parametrize("kind", NOT_KNUCKLES)
def test_patterns_are_refused_at_full_contrast_too(kind):
    patterns = [stretched(not_a_knuckle(kind, seed)) for seed in (0, 1, 4, 5, 8, 9)]
    assert [len(captured(pattern).knuckles) for pattern in patterns] == [0] * len(patterns)


def test_an_equalised_crop_gets_the_tones_of_skin_back():
    knuckles = [knuckle for c in CROPS for knuckle in captured(cv2.equalizeHist(c)).knuckles]
    assert [knuckle.crop.shape for knuckle in knuckles] == [crop.shape for crop in CROPS]
    assert np.median([np.ptp(knuckle.crop) for knuckle in knuckles]) < 128


def test_a_face_and_scenes_are_refused_whole_or_squeezed():
    portrait = np.asarray(Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    for photo in (portrait, portrait[100:330, 170:360], *load_sample_images().images):
        assert captured(photo).retake
        assert captured(cv2.resize(photo, (220, 110), interpolation=cv2.INTER_AREA)).retake


def test_a_hand_squeezed_into_a_crop_is_refused():
    assert captured(
        cv2.resize(draw_hand(0).pixels, (220, 110), interpolation=cv2.INTER_AREA)
    ).retake


@pytest.mark.parametrize("length", [90, 110, 130, 220])
def test_creases_not_shape_say_how_the_finger_lies(length):
    for crop in CROPS:
        lying = crop[:, 110 - length // 2 : 110 + length // 2].copy()
        assert np.array_equal(captured(lying).knuckles[0].crop, lying)
        assert np.array_equal(captured(np.rot90(lying, -1).copy()).knuckles[0].crop, lying)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(NOT_KNUCKLES), st.integers(1, 700), st.integers(1, 700))
def test_a_picture_of_any_shape_gives_knuckles_or_advice(kind, width, height):
    result = captured(cv2.resize(not_a_knuckle(kind, width), (width, height)))
    assert result.size == (width, height)
    assert bool(result.knuckles) != bool(result.retake and result.retake.advice)


@pytest.mark.parametrize("size", [(320, 240), (640, 360), (640, 480), (480, 640), (1280, 720)])
def test_a_picture_of_a_cameras_size_is_no_crop_whatever_its_texture(size):
    assert captured(cv2.resize(CROPS[0], size)).retake


def test_rings_and_ribs_do_not_enrol_and_creases_do():
    rng = np.random.default_rng(0)
    results = [captured(to_bytes(kind(rng, (110, 220)))) for kind in (rings, ribs) * 30]
    assert any(result.knuckles for result in results)  # the gate alone would let them in
    assert all(map(fault_for_enrolment, results))
    assert not any(fault_for_enrolment(captured(crop)) for crop in CROPS)
