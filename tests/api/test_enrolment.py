import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.service import BLANK, G, image, problem


def test_the_first_subject_matches_at_once_and_a_stranger_does_not(admin):
    assert admin.who(1) is None
    reply = admin.enrol(1)
    assert (reply.status_code, reply.json()["added"]) == (201, 2)
    assert admin.who(1) == "employee-1"
    assert admin.identify(2).json()["decision"] == "no_match"


def test_a_repeated_upload_adds_nothing_even_in_another_format(admin):
    first = admin.enrol(1, shots=(0, 0, 1)).json()
    as_bitmap = io.BytesIO()
    Image.open(io.BytesIO(image(1, 0))).save(as_bitmap, "BMP")
    again = admin.send_images(f"{G}/subjects/employee-1/samples", as_bitmap.getvalue(), image(1, 1))
    assert (first["added"], again.json()["added"]) == (2, 0)
    assert again.json()["samples"] == first["samples"]


@pytest.mark.parametrize("shot", [0, 4])
def test_another_subjects_knuckle_is_refused_and_nothing_is_stored(admin, shot):
    admin.enrol(1)
    reply = admin.send_images(f"{G}/subjects/employee-2/samples", image(2, 0), image(1, shot))
    assert problem(reply) == (409, "duplicate_knuckle")
    assert (reply.json()["image"], reply.json()["subject_id"]) == (1, "employee-1")
    assert problem(admin.get(f"{G}/subjects/employee-2")) == (404, "not_found")


def test_one_knuckle_under_several_ids_at_once_is_enrolled_once(start):
    callers = [start().admin, start().admin] * 2
    with ThreadPoolExecutor(4) as pool:
        for finger in range(3):
            pending = [
                pool.submit(caller.enrol, finger, [shot], f"claim-{finger}-{shot}")
                for shot, caller in enumerate(callers)
            ]
            assert sorted(each.result().status_code for each in pending) == [201, 409, 409, 409]


def test_one_unusable_image_is_named_and_stores_none(admin):
    reply = admin.send_images(f"{G}/subjects/employee-1/samples", image(1, 0), BLANK)
    assert problem(reply) == (422, "unusable_image")
    assert (reply.json()["image"], reply.json()["reason"]) == (1, "blank")
    assert admin.read(G)["subjects"] == 0


def test_a_subject_can_have_several_knuckles(admin):
    admin.enrol(1)
    admin.enrol(2, subject="employee-1")
    assert admin.who(1) == admin.who(2) == "employee-1"


def test_changes_hold_at_once_on_a_replica_and_after_a_restart(start):
    first, second = start(), start()
    first.admin.enrol_all([1, 2, 3])
    assert second.admin.who(1) == "employee-1"
    assert first.admin.delete(f"{G}/subjects/employee-1").status_code == 204
    assert second.admin.who(1) is None
    for sample in first.admin.items(f"{G}/subjects/employee-2/samples"):
        first.admin.delete(f"{G}/subjects/employee-2/samples/{sample['id']}").raise_for_status()
    assert second.admin.who(2) is None
    assert second.admin.enrol(1, subject="employee-9").status_code == 201
    first.stop()
    second.stop()
    restarted = start().admin
    assert [restarted.who(finger) for finger in (1, 2, 3)] == ["employee-9", None, "employee-3"]


def test_a_samples_crop_can_be_read_only_through_its_own_subject(admin):
    sample = admin.enrol(1).json()["samples"][0]
    admin.enrol(2)
    assert admin.read(f"{G}/subjects/employee-1/samples/{sample['id']}") == sample
    crop = admin.get(f"{G}/subjects/employee-1/samples/{sample['id']}/crop")
    assert Image.open(io.BytesIO(crop.content)).mode == "L"
    assert admin.get(f"{G}/subjects/employee-2/samples/{sample['id']}/crop").status_code == 404
