import csv
import io
from datetime import UTC, datetime, timedelta

from knuckleid.services.maintenance.housekeeping import tidy
from knuckleid.storage import tables
from tests.service import BLANK, G, from_now

EVENTS = f"{G}/events"


def test_every_decision_and_change_is_logged_with_its_key(service, admin):
    admin.put(f"{G}/doors/front-door", json={"accept_stills": True})
    door = admin.post("/v1/keys", json={"name": "front-door", "role": "door"}).json()
    sample = admin.enrol(1).json()["samples"][0]
    at_door = service.using(door["key"])
    at_door.who(1), at_door.who(2), at_door.send_images(f"{G}/identify", BLANK)
    admin.patch(f"{G}/subjects/employee-1", json={"suspended": True})
    admin.delete(f"{G}/subjects/employee-1/samples/{sample['id']}")
    admin.patch(G, json={"require_consent": True})
    admin.delete(f"/v1/keys/{door['id']}")
    log = admin.items("/v1/events")[::-1]
    assert [(event["type"], event["key_name"], event["subject_id"]) for event in log] == [
        ("key.created", None, None),
        ("door.created", "admin", None),
        ("key.created", "admin", None),
        ("subject.created", "admin", "employee-1"),
        ("samples.added", "admin", "employee-1"),
        ("decision.match", "front-door", "employee-1"),
        ("decision.no_match", "front-door", None),
        ("decision.retake", "front-door", None),
        ("subject.updated", "admin", "employee-1"),
        ("sample.deleted", "admin", "employee-1"),
        ("gallery.updated", "admin", None),
        ("key.revoked", "admin", None),
    ]
    assert log[5]["model_id"] == admin.read(f"{G}/models/active")["id"]
    assert log[-2]["detail"]["changes"] == {"require_consent": {"old": False, "new": True}}


def test_filters_and_pages(service, admin):
    admin.enrol_all([1, 2])
    door = service.caller("door")
    between = from_now()
    door.who(1), admin.verify("employee-2", 2), door.who(3)

    def types(**params):
        return [event["type"] for event in admin.items(EVENTS, **params)]

    assert types(subject_id="employee-1", since=between) == ["decision.match"]
    assert types(key_id=door.read("/v1/me")["id"]) == ["decision.no_match", "decision.match"]
    assert types(type="decision.match", operation="verify") == ["decision.match"]
    assert types(until=between) == ["door.created"] + ["samples.added", "subject.created"] * 2
    first = admin.read(EVENTS, limit=3)
    assert first["items"] + admin.items(EVENTS, cursor=first["next_cursor"]) == admin.items(EVENTS)


def test_the_csv_is_whole_and_holds_no_formula(service, admin):
    service.caller("enroller", '=1+1,"x";@SUM(A1)').post(f"{G}/subjects", json={"id": "-2+3"})
    filler = {"at": datetime.now(UTC), "type": "decision.no_match", "gallery_id": 1, "score": -0.5}
    service.change(tables.events.insert().values([filler] * 450))
    reply = admin.get(f"{EVENTS}.csv")
    lines = list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))
    assert len({line["id"] for line in lines}) == 451
    assert (lines[-1]["subject_id"], lines[-1]["key_name"]) == ("'-2+3", "'=1+1,\"x\";'@SUM(A1)")
    assert lines[0]["score"] == "-0.5"


def test_events_go_after_the_retention_period(service, admin):
    service.change(tables.events.update().values(at=datetime.now(UTC) - timedelta(days=91)))
    admin.who(1)
    tidy(service.installation)
    assert [event["type"] for event in admin.items("/v1/events")] == ["decision.no_match"]
