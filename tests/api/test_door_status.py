from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from knuckleid.clock import now
from knuckleid.storage import tables
from tests.service import G, problem

DOOR = f"{G}/doors/hall/east"


def test_a_doors_status_follows_its_heartbeats_in_the_api_and_the_metrics(service, admin):
    door = service.caller("door", "hall/east")

    def seen():
        lines = admin.get("/metrics").text.splitlines()
        online = [it.split()[-1] for it in lines if it.startswith("knuckleid_door_online")]
        return admin.read(DOOR)["status"], admin.read(DOOR)["fault"], online

    assert seen() == ("never_seen", None, [])
    for fault, status in ((None, "online"), ("camera", "faulty"), ("stopped", "offline")):
        assert door.post(f"{G}/heartbeat", json={"fault": fault}).status_code == 204
        assert seen() == (status, fault, ["0.0" if fault else "1.0"])
    door.post(f"{G}/heartbeat", json={})
    admin.put(DOOR, json={}).raise_for_status()
    assert seen() == ("online", None, ["1.0"])
    service.change(tables.doors.update().values(last_seen_at=now() - timedelta(seconds=151)))
    assert seen() == ("offline", None, ["0.0"])


def new_code(admin):
    admin.put(DOOR, json={}).raise_for_status()
    return admin.post(f"{DOOR}/pairing").raise_for_status().json()["code"]


def pair(service, code):
    return service.using(None).post("/pair", json={"code": code})


def test_a_code_gives_one_key_of_its_door_however_it_is_typed(service, admin):
    typed = new_code(admin).lower().replace("-", " ")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: pair(service, typed), range(4)))
    assert sorted(reply.status_code for reply in replies) == [201, 404, 404, 404]
    (paired,) = [reply.json() for reply in replies if reply.is_success]
    assert (paired["gallery"], paired["door"]) == ("default", "hall/east")
    assert admin.read(DOOR)["key_ids"] == [paired["key_id"]]
    kiosk = service.using(paired["key"])
    assert kiosk.read("/v1/me")["role"] == "door"
    assert admin.items("/v1/events", type="key.created")[0]["key_name"] == "admin"
    admin.delete(f"/v1/keys/{paired['key_id']}")
    assert kiosk.get("/v1/me").status_code == 401


def test_a_code_ends_with_its_time_its_successor_its_door_and_its_maker(service, admin):
    other = service.caller("admin", "other")
    for end in (
        lambda: service.change(tables.doors.update().values(pairing_expires_at=now())),
        lambda: new_code(admin),
        lambda: admin.delete(DOOR),
        lambda: admin.delete(f"/v1/keys/{other.read('/v1/me')['id']}"),
    ):
        code = new_code(other)
        end()
        assert problem(pair(service, code)) == (404, "not_found")
    assert problem(pair(service, "")) == (404, "not_found")
    assert problem(pair(service, "x" * 200_000)) == (413, "request_too_large")
    assert problem(admin.post(f"{G}/doors/nowhere/pairing")) == (404, "not_found")
