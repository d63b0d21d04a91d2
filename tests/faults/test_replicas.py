import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from knuckleid.storage import tables
from tests.api.training import prepare_trainer
from tests.events.test_webhooks import add, certificate, log, receiver  # noqa: F401
from tests.processes import API_ONLY
from tests.service import G, eventually, image

pytestmark = pytest.mark.slow


def test_what_one_replica_acknowledges_holds_on_the_other_for_the_next_request(
    serve, service, monkeypatch
):
    one, other = serve(*API_ONLY), serve(*API_ONLY)
    writer, reader = one.admin, other.admin
    for finger in range(8):
        name = f"employee-{finger}"
        assert reader.who(finger) is None
        writer.enrol_all([finger], shots=(0, 1, 2))
        assert reader.who(finger) == name
        for is_suspended in (True, False):
            writer.patch(f"{G}/subjects/{name}", json={"suspended": is_suspended})
            assert reader.who(finger) == (None if is_suspended else name)

    def model_that_answers():
        assert reader.who(1) == "employee-1"
        return reader.items(f"{G}/events", type="decision.match")[0]["model_id"]

    builtin = model_that_answers()
    prepare_trainer(service, monkeypatch).run()
    assert writer.read(f"{G}/models/active")["id"] == model_that_answers() != builtin
    writer.post(f"{G}/models/{builtin}/activate").raise_for_status()
    assert model_that_answers() == builtin

    writer.put(f"{G}/doors/gate", json={"accept_stills": True}).raise_for_status()
    key = writer.post("/v1/keys", json={"name": "gate", "role": "door"}).json()
    door = other.using(key["key"])
    for finger in range(4):
        writer.delete(f"{G}/subjects/employee-{finger}").raise_for_status()
        assert door.who(finger, shot=6) is None
    assert door.who(7, shot=6) == "employee-7"
    writer.delete(f"/v1/keys/{key['id']}").raise_for_status()
    assert door.identify(6, shot=6).status_code == 401


def test_of_one_knuckle_under_two_ids_on_two_replicas_only_one_is_enrolled(serve):
    admins = [replica.admin for replica in [serve(*API_ONLY), serve(*API_ONLY)]]
    together = threading.Barrier(2)

    def enrol(side, finger):
        shots = [image(finger, shot) for shot in (2 * side, 2 * side + 1)]
        together.wait()
        return admins[side].send_images(f"{G}/subjects/{finger}-{side}/samples", *shots).status_code

    with ThreadPoolExecutor(2) as pool:
        for finger in range(15):
            assert sorted(pool.map(enrol, (0, 1), (finger, finger))) == [201, 409]
    assert len(admins[0].items(f"{G}/subjects")) == 15


def test_damaged_rows_are_reported_and_cost_no_more_than_themselves(serve, service, monkeypatch):
    service.admin.enrol_all(range(6), shots=(0, 1, 2))
    prepare_trainer(service, monkeypatch).run()
    service.admin.read("/readyz")  # loaded now, so it leaves the damage for the next to find
    lost = tables.sample_data.c.sample_id <= 3
    service.change(tables.sample_data.update().where(lost).values(template=b"x", crop=b"x"))
    service.change(tables.model_data.update().values(content=b"x"))
    replica = serve(*API_ONLY)
    assert [replica.admin.who(finger) for finger in (0, 1, 5)] == [None, "employee-1", "employee-5"]
    warnings = " ".join(entry["message"] for entry in replica.log() if entry["level"] == "WARNING")
    assert "model_data.content" in warnings and "sample_data.crop/1 " in warnings


@pytest.mark.postgres
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_an_erasure_holds_on_both_replicas_and_cancels_what_waits_to_be_sent(serve, receiver):  # noqa: F811
    options = {"webhook_allow": "127.0.0.1", "token_seconds": 300}
    one, other = (serve("--workers", "1", **options).admin for _ in range(2))
    receiver.statuses["/hook"] = 500
    webhook = add(one, f"{receiver.address}/hook")
    one.enrol_all([1, 2])
    assert [other.who(1), one.who(1), other.who(2)] == ["employee-1", "employee-1", "employee-2"]
    theirs = {event["id"] for event in one.items(f"{G}/events", subject_id="employee-1")}
    eventually(lambda: all(each["attempts"] for each in log(one, webhook)))

    erasure = other.delete(f"{G}/subjects/employee-1").headers["Location"]
    assert (one.who(1), other.who(1)) == (None, None)
    eventually(lambda: one.read(erasure)["status"] == "complete")
    sent_before = len(receiver.requests)
    receiver.statuses["/hook"] = 204
    eventually(lambda: not log(one, webhook, status="pending"), seconds=90)

    assert {each["event_id"] for each in log(other, webhook, status="cancelled")} == theirs
    later = [json.loads(body)["data"] for body, _ in receiver.at("/hook")[sent_before:]]
    assert {each["subject_id"] for each in later} == {"employee-2", None}
