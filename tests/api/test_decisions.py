import base64

from knuckleid.recognition.synthetic import synthetic_hand
from tests.service import BLANK, G, image, problem


def test_verify_asks_about_one_subject_only(admin):
    admin.enrol_all([1, 2])
    outcomes = [admin.verify(f"employee-{claim}", finger=1).json() for claim in (1, 2, 3)]
    assert [(each["decision"], each["subject_id"], each["reason"]) for each in outcomes] == [
        ("match", "employee-1", None),
        ("no_match", None, "below_threshold"),
        ("no_match", None, "unknown_subject"),
    ]


def test_an_unfit_picture_is_a_retake_unless_another_is_fit(admin):
    admin.enrol(1)
    answer = admin.send_images(f"{G}/identify", BLANK).json()
    assert (answer["decision"], answer["reason"], answer["subject_id"]) == ("retake", "blank", None)
    assert answer["advice"]
    fused = admin.send_images(f"{G}/identify", BLANK, image(1, 4), image(1, 5)).json()
    assert fused["subject_id"] == "employee-1"


def test_two_peoples_knuckles_in_one_request_match_nobody(admin):
    admin.enrol_all([1, 2])
    answer = admin.send_images(f"{G}/identify", image(1, 5), image(2, 5)).json()
    assert (answer["decision"], answer["reason"]) == ("no_match", "ambiguous")


def test_a_photo_stores_each_of_its_knuckles(admin):
    found = admin.send_images(f"{G}/inspect", synthetic_hand(1, 0)).json()
    enrolled = admin.send_images(f"{G}/subjects/employee-1/samples", synthetic_hand(1, 0)).json()
    assert enrolled["added"] == len(found["knuckles"]) > 1
    answer = admin.send_images(f"{G}/identify", synthetic_hand(1, 1)).json()
    assert answer["subject_id"] == "employee-1"


def test_only_admin_keys_see_scores_and_explanations(service, admin):
    admin.enrol_all([1, 2])
    for shot, role in enumerate(("door", "enroller"), 3):
        caller = service.caller(role)
        answer = caller.identify(1, shot).json()
        assert answer["subject_id"] == "employee-1"
        assert not {"score", "threshold", "candidates", "explanation"} & set(answer)
        assert problem(caller.identify(1, params={"explain": True})) == (403, "forbidden")
    answer = admin.identify(1, params={"explain": True}).json()
    best, why = answer["candidates"][0], answer["explanation"]
    assert best["score"] == answer["score"] > answer["threshold"]
    crop = admin.get(f"{G}/subjects/employee-1/samples/{best['sample_id']}/crop").content
    assert base64.b64decode(why["reference"]) == crop
    assert max(block["strength"] for block in why["blocks"]) > 0.3


def test_a_stricter_rate_raises_the_threshold(admin):
    admin.enrol(1)
    assert (admin.read(G)["identify_rate"], admin.read(G)["verify_rate"]) == (0.001, 0.0001)
    before = admin.identify(1).json()["threshold"]
    admin.patch(G, json={"identify_rate": 1e-6}).raise_for_status()
    assert admin.identify(1).json()["threshold"] > before


def test_inspect_advises_and_stores_nothing(admin):
    log = admin.items("/v1/events")
    good = admin.send_images(f"{G}/inspect", image(1, 0)).json()
    bad = admin.send_images(f"{G}/inspect", BLANK).json()
    assert good["usable"] and len(good["knuckles"][0]["outline"]) == 4
    assert (bad["usable"], bad["reason"], bad["knuckles"]) == (False, "blank", [])
    assert admin.items("/v1/events") == log


def test_compare_takes_exactly_two_images(admin):
    others = image(1, 1), image(2, 1), BLANK
    replies = [admin.send_images(f"{G}/compare", image(1, 0), other) for other in others]
    assert [reply.json()["decision"] for reply in replies] == ["match", "no_match", "retake"]
    assert problem(admin.send_images(f"{G}/compare", image(1, 0))) == (422, "invalid_request")
