"""Enrolling and matching whole hands."""

from functools import cache

import cv2
import pytest

from knuckleid.recognition.synthetic.hands import draw_hand
from tests.capture.pictures import as_file, blurred
from tests.service import BLANK, G, image, problem

ANA = f"{G}/subjects/ana/samples"


@cache
def hand(number, shot=0, side="right", blur=0):
    pixels = draw_hand(number, shot).pixels
    pixels = blurred(pixels, blur) if blur else pixels
    return as_file(pixels if side == "right" else cv2.flip(pixels, 1), "JPEG")


def who(admin, picture):
    return admin.send_images(f"{G}/identify", picture).json()["subject_id"]


def sides(admin):
    return [sample["hand"] for sample in admin.items(ANA)]


def test_a_sample_and_an_inspection_name_the_hand_and_the_finger(admin):
    fingers = [("left", name) for name in ("index", "middle", "ring", "little")]
    samples = admin.send_images(ANA, hand(0, side="left"), image(0)).json()["samples"]
    assert [(each["hand"], each["finger"]) for each in samples] == [*fingers, (None, None)]
    seen = admin.send_images(f"{G}/inspect", hand(0, side="left")).json()["knuckles"]
    assert [(each["hand"], each["finger"]) for each in seen] == fingers


def test_two_peoples_hands_never_share_an_id(admin):
    together = admin.send_images(ANA, hand(0), hand(0, 1), hand(1))
    assert problem(together) == (409, "conflict")
    assert (together.json()["image"], together.json()["reason"]) == (2, "other_hand")
    assert admin.get(ANA).status_code == 404

    admin.send_images(ANA, hand(0), hand(2, side="left")).raise_for_status()
    for later in (hand(1), hand(1, side="left")):
        assert problem(admin.send_images(ANA, later)) == (409, "conflict")
    assert admin.send_images(ANA, hand(0, 1)).json()["added"] == 4
    assert [who(admin, each) for each in (hand(2, 1, "left"), hand(1))] == ["ana", None]


def test_a_mirrored_camera_matches_and_adds_to_the_same_hand(admin):
    admin.send_images(ANA, hand(0)).raise_for_status()
    answer = admin.send_images(f"{G}/identify?explain=true", hand(0, 1, "left")).json()
    assert answer["subject_id"] == "ana"
    assert max(block["strength"] for block in answer["explanation"]["blocks"]) == 1
    admin.send_images(ANA, hand(0, 1, "left")).raise_for_status()
    assert sides(admin) == ["right"] * 8
    other = admin.send_images(f"{G}/subjects/bo/samples", hand(0, 2, "left"))
    assert problem(other) == (409, "duplicate_knuckle")


def test_a_hand_is_replaced_only_on_request_and_the_other_stays(admin):
    admin.send_images(ANA, hand(0), hand(2, side="left")).raise_for_status()
    assert admin.send_images(f"{ANA}?replace=true", image(0)).status_code == 422
    assert admin.send_images(f"{ANA}?replace=true", hand(1), hand(3)).status_code == 409
    assert who(admin, hand(0, 1)) == "ana"
    admin.send_images(f"{ANA}?replace=true", hand(1)).raise_for_status()
    assert sides(admin) == ["left"] * 4 + ["right"] * 4
    assert [who(admin, each) for each in (hand(0, 1), hand(1, 1))] == [None, "ana"]


def test_unusable_pictures_are_skipped_only_on_request_and_then_named(admin):
    pictures = BLANK, hand(0), hand(0, 1, blur=7)
    assert problem(admin.send_images(ANA, *pictures)) == (422, "unusable_image")
    assert admin.send_images(f"{ANA}?skip_unusable=true", BLANK).status_code == 422
    answer = admin.send_images(f"{ANA}?skip_unusable=true", *pictures).json()
    assert answer["added"] == 4
    assert [(it["image"], it["reason"]) for it in answer["skipped"]] == [
        (0, "blank"),
        (2, "blurred"),
    ]


@pytest.mark.parametrize(("number", "decision"), [(0, "match"), (1, "retake")])
def test_a_poor_picture_that_misses_is_a_retake(admin, number, decision):
    admin.send_images(ANA, hand(0)).raise_for_status()
    answer = admin.send_images(f"{G}/subjects/ana/verify", hand(number, 1, blur=1.8)).json()
    assert answer["decision"] == decision
    assert answer["reason"] == (None if decision == "match" else "blurred")
