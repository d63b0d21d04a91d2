"""The finders, on synthetic hands."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_images

from knuckleid.anatomy import Position, Side
from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.reading import Retake, capture
from knuckleid.recognition.synthetic import synthetic_hand
from knuckleid.recognition.synthetic.hands import BACKGROUND, draw_hand
from tests.capture.door import Door
from tests.capture.pictures import (
    as_file,
    blurred,
    captured,
    centres,
    cut_along,
    shrunk,
    to_bytes,
    turned_whole,
)

FINGER_WIDTH = 74  # pixels, about
HAND = draw_hand(0, shot=1)
PHOTO, MIDDLE_KNUCKLE = HAND.pixels, HAND.knuckles[1]
MIRRORED = PHOTO[:, ::-1].copy()


@pytest.fixture(scope="module")
def door():
    return Door({hand: capture(synthetic_hand(hand)) for hand in range(4)})


def assert_found(result, knuckles, scale=1):
    assert len(result.knuckles) == len(knuckles)
    for knuckle in knuckles:
        assert min(abs(found / scale - knuckle) for found in centres(result)) < FINGER_WIDTH / 3


def in_a_wider_frame(photo, width, height):
    right, bottom = width - photo.shape[1], height - photo.shape[0]
    return cv2.copyMakeBorder(photo, bottom, 0, 0, right, cv2.BORDER_CONSTANT, value=BACKGROUND)


def with_ring(photo, knuckle):
    """A silver band on the finger, between that knuckle and the hand."""
    x, y = round(knuckle.real), round(knuckle.imag + 0.85 * FINGER_WIDTH)
    return cv2.rectangle(photo.copy(), (x - 37, y - 8), (x + 37, y + 8), (235, 235, 240), -1)


def without_nails(photo):
    """Smooth everywhere but at the knuckles, as the palm side is."""
    y, x = np.indices(photo.shape[:2])
    is_far = np.min([abs(x + 1j * y - knuckle) for knuckle in HAND.knuckles], axis=0) > 100
    is_smoothed = is_far & (photo[..., 0] > photo[..., 2])
    return np.where(is_smoothed[..., None], photo[-20, photo.shape[1] // 2], photo)


def test_hands_match_their_own_enrolment_only(door):
    answers = [door.identify(capture(synthetic_hand(hand, shot=2))) for hand in range(7)]
    assert answers == [0, 1, 2, 3, None, None, None]


@pytest.mark.parametrize("hand", [0, 4], ids=["dark", "light"])
@pytest.mark.parametrize("spread", [0, 1])
@pytest.mark.parametrize(
    "background", [(255, 255, 255), (15, 15, 15), (50, 140, 70), (190, 30, 40)]
)
def test_four_knuckles_are_found_and_no_thumb(hand, spread, background):
    drawn = draw_hand(hand, spread=spread, background=background)
    assert_found(captured(drawn.pixels), drawn.knuckles)


def test_the_other_hand_is_found_too_and_each_finger_is_named():
    mirrored = [PHOTO.shape[1] - knuckle.conjugate() for knuckle in HAND.knuckles]
    for photo, knuckles, side in [(PHOTO, HAND.knuckles, "right"), (MIRRORED, mirrored, "left")]:
        result = captured(photo)
        assert [each.position for each in result.knuckles] == Position.of_hand(Side(side))
        assert np.abs(np.subtract(centres(result), knuckles)).max() < FINGER_WIDTH / 3


def test_of_two_hands_the_nearer_is_taken_whole(door):
    for near, far in [(0, 1), (1, 0)]:
        behind = in_a_wider_frame(shrunk(draw_hand(far, shot=2).pixels, 0.75), 768, 768)
        both = np.hstack([behind[:, 150:700], draw_hand(near, shot=2).pixels[:, 150:900]])
        result = captured(both)
        assert [centre.real > 550 for centre in centres(result)] == [True] * 4
        assert door.identify(result) == near


def test_a_hand_is_known_before_clutter(door):
    scene = cv2.resize(load_sample_images().images[0], PHOTO.shape[1::-1])
    is_ground = PHOTO[..., 2:] > PHOTO[..., :1]
    assert door.identify(captured(np.where(is_ground, scene, PHOTO))) == 0


def test_a_hand_matches_samples_that_do_not_know_their_finger():
    """As those of version 0.1.0 do not."""
    enrolled = [capture(synthetic_hand(hand)) for hand in range(2)]
    unknown = [[replace(k, position=Position.UNKNOWN) for k in each.knuckles] for each in enrolled]
    door = Door({n: replace(enrolled[n], knuckles=unknown[n]) for n in range(2)})
    photos = PHOTO, MIRRORED, draw_hand(5).pixels
    assert [door.identify(captured(photo)) for photo in photos] == [0, 0, None]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda photo: turned_whole(photo, 90, 255), id="on its side"),
        pytest.param(lambda photo: turned_whole(photo, 205, 255), id="turned, white corners"),
        pytest.param(lambda photo: turned_whole(photo, 320, 0), id="turned, black corners"),
        pytest.param(lambda photo: shrunk(photo, 0.6), id="smaller"),
        pytest.param(lambda _: MIRRORED, id="mirrored"),
        pytest.param(lambda photo: photo // 3, id="dim"),
        pytest.param(lambda photo: cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), id="grey"),
        pytest.param(lambda _: draw_hand(0, shot=3, spread=0).pixels, id="fingers together"),
    ],
)
def test_a_changed_photo_still_matches(door, change):
    result = captured(change(PHOTO))
    assert len(result.knuckles) == 4
    assert door.identify(result) == 0


def test_outlines_are_in_the_pixels_of_a_large_file():
    large = cv2.resize(PHOTO, None, fx=4, fy=4)
    assert_found(capture(as_file(large, "JPEG")), HAND.knuckles, scale=4)


def test_a_small_hand_in_a_large_jpeg_is_decoded_finely_enough(door):
    assert door.identify(capture(as_file(in_a_wider_frame(PHOTO, 3200, 2400), "JPEG"))) == 0


@pytest.mark.parametrize("towards_tip", [4, 1.8], ids=["whole", "tip out of view"])
def test_a_single_finger_matches_its_hand(door, towards_tip):
    axis = Axis(MIDDLE_KNUCKLE, FINGER_WIDTH * (0.2 + 1j))
    assert door.identify(captured(cut_along(PHOTO, axis, (-towards_tip, 1.5), 1.8))) == 0


def test_a_ring_is_kept_out_of_the_crop():
    result = captured(with_ring(PHOTO, MIDDLE_KNUCKLE))
    assert_found(result, HAND.knuckles)
    assert max(knuckle.crop.max() for knuckle in result.knuckles) < 150


@pytest.mark.parametrize(
    ("reason", "spoil"),
    [
        (Retake.BLANK, lambda photo: np.full_like(photo, 200)),
        (Retake.TOO_DARK, lambda photo: photo // 25),
        (Retake.GLARE, lambda photo: to_bytes(photo * np.float32([4, 4.5, 4.5]))),
        (Retake.BLURRED, lambda photo: blurred(photo, 7)),
        (Retake.TOO_FAR, lambda photo: in_a_wider_frame(shrunk(photo, 0.25), 1024, 768)),
        (Retake.CUT_OFF, lambda photo: photo[round(MIDDLE_KNUCKLE.imag) + 130 :].copy()),
        (Retake.PALM, without_nails),
    ],
)
def test_a_spoiled_photo_gets_its_reason(reason, spoil):
    assert captured(spoil(PHOTO)).retake == reason
