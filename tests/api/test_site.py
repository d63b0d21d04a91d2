"""A site with three doors, two groups and a night shift, as an installer would set it up."""

import csv
import itertools
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from knuckleid.services.decisions import conclusion
from tests.service import G, image, problem

S, DOORS = f"{G}/subjects", f"{G}/doors"
BERLIN = ZoneInfo("Europe/Berlin")
NIGHT = {"group": "Night", "days": ["fri", "sat"], "from": "22:00", "until": "06:00"}
RULES = {
    "entrance": None,
    "office": [{"group": "staff", "days": ["mon", "tue", "wed", "thu", "fri"], "from": "08:00"}],
    "plant": [NIGHT, {"group": "staff", "from": "09:00", "until": "17:00"}],
}
ANA, BEN, GUEST = "employee-1", "employee-2", "employee-3"


def put_door(admin, name, rules, **more):
    settings = {"time_zone": "Europe/Berlin", "rules": rules, "accept_stills": True} | more
    return admin.put(f"{DOORS}/{name}", json=settings).raise_for_status().json()


@pytest.fixture
def site(admin):
    admin.enrol_all([1, 2, 3])
    admin.patch(f"{S}/{ANA}", json={"name": "Ana", "groups": ["staff"], "cards": ["9", "77:30211"]})
    admin.patch(f"{S}/{BEN}", json={"name": "Ben", "groups": ["night"]})
    for name, rules in RULES.items():
        put_door(admin, name, rules)


def by_card(door, card, finger, shot=5):
    return door.send_images(f"{G}/cards/{card}/verify", image(finger, shot))


def test_a_week_at_three_doors_with_changes_made_on_another_replica(
    start, admin, site, monkeypatch
):
    replica, shots = start(), itertools.count(2)
    doors = {name: replica.caller("door", name) for name in RULES}

    def outcome(finger, door, when):
        """What the log says, once the door and the question to the API have agreed with it."""
        at = datetime.fromisoformat(when).replace(tzinfo=BERLIN)
        monkeypatch.setattr(conclusion, "now", lambda: at.astimezone(UTC))
        answer = doors[door].identify(finger, next(shots)).json()
        (event,) = admin.items(f"{G}/events", door=door, limit=1)
        asked = admin.read(f"{S}/employee-{finger}/admission", door=door, at=at.isoformat())
        assert (event["id"], event["reason"]) == (answer["event_id"], asked["reason"])
        assert (answer["decision"] == "match") == asked["allowed"] == bool(answer["token"])
        assert answer["reason"] is None and (asked["allowed"] or answer["name"] is None)
        return event["reason"] or "in"

    monday_noon, friday_night, saturday_dawn = (
        "2030-01-07 12:00",
        "2030-01-11 23:00",
        "2030-01-12 05:59",
    )
    assert [outcome(1, door, monday_noon) for door in doors] == ["in", "in", "in"]
    assert [outcome(2, door, monday_noon) for door in doors] == [
        "in",
        "not_in_group",
        "outside_hours",
    ]
    assert [outcome(3, door, friday_night) for door in doors] == [
        "in",
        "not_in_group",
        "not_in_group",
    ]
    assert [outcome(1, door, friday_night) for door in doors] == ["in", "in", "outside_hours"]
    assert [outcome(finger, "plant", saturday_dawn) for finger in (1, 2)] == ["outside_hours", "in"]

    admin.patch(f"{S}/{GUEST}", json={"groups": ["NIGHT"]})
    assert outcome(3, "plant", friday_night) == "in"
    put_door(admin, "plant", [])
    assert outcome(3, "plant", friday_night) == "not_in_group"
    admin.patch(f"{S}/{ANA}", json={"suspended": True})
    assert outcome(1, "entrance", monday_noon) == "suspended"


def test_a_night_shift_follows_the_wall_clock_through_both_changes_of_summer_time(admin, site):
    def admitted(first_utc):
        """The half hours, of the 12 from then on, at which the night shift gets in."""
        times = (datetime.fromisoformat(first_utc) + timedelta(minutes=30 * n) for n in range(24))
        answers = (
            admin.read(f"{S}/{BEN}/admission", door="plant", at=t.isoformat()) for t in times
        )
        inside = [answer["at"][11:16] for answer in answers if answer["allowed"]]
        return inside[0], inside[-1], len(inside) / 2

    assert admitted("2030-03-30T19:00:00Z") == ("22:00", "05:30", 7)
    assert admitted("2030-10-26T19:00:00Z") == ("22:00", "05:30", 9)
    # The days are those on which a shift begins: not Friday's morning, and not Sunday's night.
    for at, text in (
        ("2030-01-11T02:00:00Z", "Fri at 03:00"),
        ("2030-01-13T22:00:00Z", "Sun at 23:00"),
    ):
        answer = admin.read(f"{S}/{BEN}/admission", door="plant", at=at)
        assert answer["explanation"] == f"No rule admits their groups on {text}."
    shift = admin.read(f"{S}/{BEN}/admission", door="plant", at="2030-01-11T22:00:00Z")
    assert shift["rule"] == NIGHT


def test_settings_that_could_mean_two_things_are_refused(admin):
    rules = [{"from": "6:00"}, {"from": "08:00", "until": "08:00"}, {"days": []}, {"group": ""}]
    for settings in (
        *({"time_zone": "UTC", "rules": [{"group": "staff"} | rule]} for rule in rules),
        {"time_zone": "UTC", "rules": [{"from": "08:00"}]},
        {"rules": [NIGHT]},
        {"time_zone": "Berlin"},
        {"time_zone": "../../etc/passwd"},
    ):
        assert problem(admin.put(f"{DOORS}/gate", json=settings)) == (422, "invalid_request")
    put_door(admin, "gate", [])
    for name in ("gate ", "gate/", "Gate"):
        key = admin.post("/v1/keys", json={"name": name, "role": "door"})
        door = admin.put(f"{DOORS}/{name}", json={})
        assert problem(key) == problem(door) == (422, "invalid_request")
    assert [(door["name"], door["rules"]) for door in admin.items(DOORS)] == [("gate", [])]


def test_a_door_outlives_its_keys_and_takes_them_with_it(service, admin, site):
    old = service.caller("door", "entrance")
    old.identify(1, 3)
    before = admin.read(f"{DOORS}/entrance")
    admin.delete(f"/v1/keys/{before['key_ids'][0]}")
    new = service.caller("door", "entrance")
    new.identify(2, 3)
    assert admin.read(f"{DOORS}/entrance") == before | {"key_ids": [new.read("/v1/me")["id"]]}
    matches = {"door": "entrance", "type": "decision.match"}
    assert [it["subject_name"] for it in admin.items(f"{G}/events", **matches)] == ["Ben", "Ana"]

    put_door(admin, "entrance", [])
    (event,) = admin.items(f"{G}/events", type="door.updated")
    assert event["detail"] == {"name": "entrance", "changes": {"rules": {"old": None, "new": []}}}
    assert admin.delete(f"{DOORS}/entrance").status_code == 204
    assert problem(new.identify(1)) == (401, "unauthenticated")
    assert len(admin.items(f"{G}/events", **matches)) == 2


def test_a_match_tells_the_name_and_the_card_unless_the_door_is_set_not_to(service, admin, site):
    door = service.caller("door", "entrance")

    def told(reply):
        return [reply.json()[field] for field in ("subject_id", "name", "card")]

    assert told(door.identify(1, 3)) == [ANA, "Ana", "9"]
    assert told(by_card(door, "0005076483", 1, 4)) == [ANA, "Ana", "77:30211"]
    put_door(admin, "entrance", None, tell_name_and_card=False)
    assert told(by_card(door, "77:30211", 1, 5)) == [ANA, None, None]

    assert admin.read(f"{G}/cards/5076483")["id"] == ANA
    assert admin.delete(f"{G}/cards/5076483").status_code == 204
    assert told(by_card(door, "77:30211", 1, 6)) == [None, None, None]
    assert admin.items(f"{G}/events")[0]["reason"] == "unknown_card"
    assert told(by_card(door, "09", 1, 7))[0] == ANA
    assert problem(admin.delete(f"{G}/cards/5076483")) == (404, "not_found")


def test_a_card_locks_as_its_holders_id_does_and_an_unknown_one_alike(service, admin, site):
    door = service.caller("door", "entrance")

    def outcomes(*ways):
        replies = [by_card(door, card, finger=2) for card in ways * 3]
        return [(reply.status_code, reply.json() | {"event_id": 0}) for reply in replies]

    known = outcomes("77:30211", "5076483")
    assert known == outcomes("1:0", "65536")
    assert [status for status, _ in known] == [200] * 5 + [429]
    assert door.verify(ANA, 1).status_code == 429
    assert admin.items(f"{G}/events", type="verify.locked", subject_id=ANA)


def test_a_retry_does_not_outlive_the_rule_that_let_it_in(service, admin, site):
    door, same = service.caller("door", "entrance"), {"Idempotency-Key": "once"}
    assert door.identify(1, headers=same).json()["decision"] == "match"
    put_door(admin, "entrance", [])
    assert door.identify(1, headers=same).json()["decision"] == "no_match"


def test_groups_show_their_sizes_and_doors(admin, site):
    put_door(admin, "office", [{"group": "stafff"}])
    assert admin.items(f"{G}/groups") == [
        {"name": "night", "subjects": 1, "doors": ["plant"]},
        {"name": "staff", "subjects": 1, "doors": ["plant"]},
        {"name": "stafff", "subjects": 0, "doors": ["office"]},
    ]


def test_an_auditor_reads_names_and_doors_in_a_time_zone_but_no_scores(service, admin, site):
    service.caller("door", "entrance").identify(1)
    auditor, wanted = service.caller("auditor"), {"type": "decision.match"}
    (plain,) = admin.items("/v1/events", **wanted)
    (event,) = auditor.items("/v1/events", time_zone="Asia/Kolkata", **wanted)
    assert event["at"].endswith("+05:30") and plain["score"] and event["score"] is None
    assert datetime.fromisoformat(event["at"]) == datetime.fromisoformat(plain["at"])
    text = auditor.get(f"{G}/events.csv", params=wanted | {"time_zone": "Asia/Kolkata"}).text
    (row,) = csv.DictReader(text.splitlines())
    expected = {"at": event["at"], "subject_name": "Ana", "door": "entrance", "score": ""}
    assert row.items() >= expected.items()
