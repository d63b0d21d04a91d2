import re
from datetime import UTC, datetime

from knuckleid.storage import tables
from tests.service import G, from_now, problem

# Written out, not read from the routes, so that a wrong role there fails here.
FOR_DOORS = {"identify", "verify", "verify_card", "inspect", "read_own_key"}
FOR_DOORS_ALONE = {"send_heartbeat"}
FOR_ENROLLERS = FOR_DOORS | {
    "compare", "enrol", "list_samples", "read_sample", "delete_sample",
    "create_subject", "list_subjects", "read_subject", "update_subject", "erase_subject",
    "record_consent", "withdraw_consent", "list_erasures", "read_erasure",
    "list_galleries", "read_gallery", "list_models", "read_active_model", "read_model",
    "start_training", "list_trainings", "read_training", "cancel_training",
    "list_doors", "read_door", "list_groups", "check_admission", "read_card_holder",
    "count_standings", "withdraw_card", "list_refusals", "read_lockout", "unlock_subject",
    "import_members", "read_member_columns", "export_members", "export_members_workbook",
}  # fmt: skip
FOR_AUDITORS = {
    "read_own_key", "list_galleries", "read_gallery", "list_doors", "read_door",
    "list_events", "export_events", "list_all_events", "export_all_events",
}  # fmt: skip
WITHOUT_KEY = {"/healthz", "/readyz", "/.well-known/jwks.json"}


def operations(caller):
    for template, methods in caller.read("/openapi.json")["paths"].items():
        path = re.sub(r"\{\w+\}", "999", template.replace("{gallery}", "default"))
        for method, operation in methods.items():
            yield method, path, operation


def test_every_route_with_no_key_each_role_and_a_key_of_another_gallery(service, admin):
    admin.post("/v1/galleries", json={"name": "annex"})
    nobody, unknown = service.using(None), service.using("kid_unknown")
    door, enroller = service.caller("door"), service.caller("enroller")
    auditor = service.caller("auditor")
    outsiders = [service.caller(role, galleries=["annex"]) for role in ("admin", "auditor", "door")]
    walked = set()
    for method, path, operation in operations(admin):
        name = operation["operationId"]
        if path in WITHOUT_KEY:
            assert nobody.request(method, path).status_code == 200
            continue
        if path == "/pair":
            continue
        walked.add(name)
        for caller in (nobody, unknown):
            assert problem(caller.request(method, path, content="{")) == (401, "unauthenticated")
        for caller, is_allowed in (
            (door, name in FOR_DOORS | FOR_DOORS_ALONE),
            (enroller, name in FOR_ENROLLERS),
            (auditor, name in FOR_AUDITORS),
            (admin, name not in FOR_DOORS_ALONE),
            *((outsider, False) for outsider in outsiders if path.startswith(G)),
        ):
            status = caller.request(method, path, content="{").status_code
            assert (status != 403) == is_allowed, name
            assert status != 401 and str(status) in operation["responses"], name
    assert walked > FOR_ENROLLERS


def test_every_route_is_documented(admin):
    found = [operation for *_, operation in operations(admin)]
    assert len({operation["operationId"] for operation in found}) == len(found)
    for operation in found:
        assert operation["summary"]
        for response in operation["responses"].values():
            assert response.get("content", {}).get("application/json", {"example": 1})["example"]


def test_a_revoked_key_gets_401_at_once_on_any_replica_whatever_else_is_wrong(start):
    first, second = start(), start()
    for request in (
        lambda caller: caller.identify(1),
        lambda caller: caller.post(f"{G}/identify", content=b"not multipart"),
        lambda caller: caller.get("/v1/keys"),
        lambda caller: caller.get("/v1/no-such-path"),
        lambda caller: caller.put(f"{G}/identify"),
        lambda caller: caller.get("/v1/me/"),
    ):
        created = first.admin.post("/v1/keys", json={"name": "gate", "role": "door"}).json()
        door = second.using(created["key"])
        assert door.read("/v1/me")["galleries"] == ["default"]
        assert request(door).status_code != 401
        assert first.admin.delete(f"/v1/keys/{created['id']}").status_code == 204
        assert problem(request(door)) == (401, "unauthenticated")


def test_a_key_expires(service):
    door = service.caller("door", expires_at=from_now(hours=1))
    assert door.identify(1).status_code == 200
    service.change(tables.keys.update().values(expires_at=datetime.now(UTC)))
    assert door.identify(1).status_code == 401


def test_an_admin_of_one_gallery_cannot_reach_beyond_it(service, admin):
    admin.post("/v1/galleries", json={"name": "annex"})
    local = service.caller("admin", "local", galleries=["annex"])
    for galleries in (None, ["default"], ["annex", "default"]):
        new = {"name": "wider", "role": "admin", "galleries": galleries}
        assert problem(local.post("/v1/keys", json=new)) == (403, "forbidden")
    own = {"name": "side-door", "role": "door", "galleries": ["annex"]}
    assert local.post("/v1/keys", json=own).status_code == 201
    assert [key["name"] for key in local.items("/v1/keys")] == ["local", "side-door"]
    assert [gallery["name"] for gallery in local.items("/v1/galleries")] == ["annex"]
    assert local.delete(f"/v1/keys/{admin.read('/v1/me')['id']}").status_code == 404
    assert local.post("/v1/galleries", json={"name": "third"}).status_code == 403
    assert local.get("/v1/events").status_code == local.get("/v1/events.csv").status_code == 403
    assert local.get("/v1/galleries/no-such").status_code == 403


def test_the_last_valid_admin_key_for_all_galleries_is_marked(service, admin):
    def marked():
        return [key["name"] for key in admin.items("/v1/keys") if key["last_admin"]]

    service.caller("admin", "local", galleries=["default"])
    assert marked() == ["admin"]
    spare = service.caller("admin", "spare").read("/v1/me")
    assert marked() == []
    expiry = tables.keys.update().where(tables.keys.c.id == spare["id"])
    service.change(expiry.values(expires_at=datetime.now(UTC)))
    assert marked() == ["admin"] and admin.items("/v1/keys")[-1]["status"] == "expired"
