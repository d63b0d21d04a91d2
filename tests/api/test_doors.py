from concurrent.futures import ThreadPoolExecutor

import jwt
import pytest

from tests.service import BLANK, G, eventually, from_now, image, problem


@pytest.fixture
def door(service, admin):
    admin.enrol_all([1, 2])
    return service.caller("door", "front-door")


def test_a_match_carries_a_token_that_the_published_key_checks(service, door):
    answer = door.identify(1).json()
    public = jwt.PyJWKSet.from_dict(service.using(None).read("/.well-known/jwks.json"))
    key = public[jwt.get_unverified_header(answer["token"])["kid"]]
    claims = jwt.decode(answer["token"], key, ["EdDSA"], issuer="knuckleid")
    assert (claims["sub"], claims["door"]) == ("employee-1", "front-door")
    assert (claims["event"], claims["exp"] - claims["iat"]) == (answer["event_id"], 10)
    assert door.identify(3).json()["token"] is None


def test_a_subject_out_of_standing_is_no_match_and_only_the_log_says_why(admin, door):
    fine = {"suspended": False, "valid_from": from_now(days=-1), "valid_until": from_now(days=1)}
    for change, reason in (
        ({"suspended": True}, "suspended"),
        ({"valid_from": from_now(hours=1)}, "not_yet_valid"),
        ({"valid_until": from_now(seconds=-1)}, "expired"),
    ):
        admin.patch(f"{G}/subjects/employee-1", json=fine | change).raise_for_status()
        for answer in (door.identify(1).json(), door.verify("employee-1", 1).json()):
            assert answer["decision"] == "no_match"
            assert answer["subject_id"] is answer["token"] is answer["reason"] is None
        logged = admin.items(f"{G}/events")[0]
        assert (logged["subject_id"], logged["reason"]) == ("employee-1", reason)
    admin.patch(f"{G}/subjects/employee-1", json=fine)
    assert door.who(1) == "employee-1"


def test_a_door_cannot_tell_a_known_id_from_an_unknown_one(door):
    def outcomes(subject):
        replies = [door.verify(subject, finger=3) for _ in range(6)]
        return [(reply.status_code, reply.json() | {"event_id": 0}) for reply in replies]

    known = outcomes("employee-1")
    assert known == outcomes("employee-404")
    assert [status for status, _ in known] == [200] * 5 + [429]


def test_five_failures_lock_that_subject_for_every_door_on_every_replica(start, admin, door):
    other_door = start().caller("door")
    for caller in (door, other_door, door, other_door, door):
        assert caller.verify("employee-1", finger=3).json()["decision"] == "no_match"
    reply = other_door.verify("employee-1", finger=1)
    assert problem(reply) == (429, "too_many_attempts")
    assert 25 < int(reply.headers["Retry-After"]) <= 30
    assert door.verify("employee-2", finger=2).json()["decision"] == "match"
    assert admin.verify("employee-1", finger=1).json()["decision"] == "match"
    assert admin.items(f"{G}/events", type="verify.locked")[0]["subject_id"] == "employee-1"


def test_only_failures_in_a_row_count_and_the_lock_ends(start):
    service = start(verify_failures=2, verify_lockout_seconds=3)
    service.admin.enrol(1)
    door = service.caller("door")
    for shot in (3, 4):
        door.verify("employee-1", finger=3)
        door.send_images(f"{G}/subjects/employee-1/verify", BLANK)
        assert door.verify("employee-1", 1, shot).json()["decision"] == "match"
    assert [door.verify("employee-1", 3).status_code for _ in range(3)] == [200, 200, 429]
    answer = eventually(lambda: door.verify("employee-1", 1).json().get("decision"))
    assert answer == "match"


def test_guesses_that_arrive_together_get_no_more_than_five_answers(start, door):
    doors = [door, start().caller("door")] * 6
    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(lambda each: each.verify("employee-1", 3).status_code, doors))
    assert sorted(statuses) == [200] * 5 + [429] * 7


def test_identify_is_limited_per_door_key_across_replicas(start):
    first, second = start(identifies_per_minute=3), start(identifies_per_minute=3)
    door = first.caller("door")
    same_door = second.using(door.key)
    assert [each.identify(1).status_code for each in (door, same_door, door)] == [200] * 3
    refused = same_door.identify(1)
    assert problem(refused) == (429, "too_many_attempts")
    assert 15 < int(refused.headers["Retry-After"]) <= 20
    assert first.caller("door").identify(1).status_code == 200
    assert {first.admin.identify(1).status_code for _ in range(4)} == {200}


def test_an_enrolled_or_accepted_image_is_a_replay_at_any_door(service, admin, door):
    assert door.identify(1, shot=0).json()["reason"] == "replay"
    assert door.who(1, shot=5) == "employee-1"
    for reply in (
        door.identify(1, shot=5),
        service.caller("door").verify("employee-1", 1, shot=5),
        door.send_images(f"{G}/identify", image(3, 0), image(1, 5)),
    ):
        assert (reply.json()["decision"], reply.json()["reason"]) == ("no_match", "replay")
    assert admin.who(1, shot=5) == "employee-1"


def test_of_copies_that_arrive_together_one_passes(start, door):
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda each: each.who(1), [door, start().caller("door")] * 3))
    assert found.count("employee-1") == 1


def test_a_retry_gets_the_first_answer(start, admin, door):
    same = {"headers": {"Idempotency-Key": "attempt-1"}}
    replica = start()
    with ThreadPoolExecutor(4) as pool:
        callers = [door, replica.using(door.key)] * 2
        answers = list(pool.map(lambda each: each.identify(1, **same).json(), callers))
    assert answers[0]["decision"] == "match"
    assert answers == [door.identify(1, **same).json()] * 4
    assert len(admin.items(f"{G}/events", operation="identify")) == 1
    assert problem(door.identify(2, **same)) == (422, "idempotency_key_reused")
    assert replica.caller("door").identify(1, **same).json()["reason"] == "replay"
    assert admin.identify(2, **same).json() == admin.identify(2, **same).json()
    admin.patch(f"{G}/subjects/employee-1", json={"suspended": True})
    assert door.identify(1, **same).json()["decision"] == "no_match"
