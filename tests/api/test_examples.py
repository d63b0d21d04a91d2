"""What /docs fills in must do no harm when it is run as it stands."""

from tests.service import G


def changing_operations(caller):
    for path, methods in caller.read("/openapi.json")["paths"].items():
        yield from ((method, path, it) for method, it in methods.items() if method != "get")


def test_no_change_comes_with_its_target_filled_in(admin):
    for _, path, operation in changing_operations(admin):
        for parameter in operation.get("parameters", ()):
            assert not {"example", "examples"} & {*parameter, *parameter["schema"]}, path


def test_the_example_bodies_change_no_setting_and_date_nobody(admin):
    admin.patch(G, json={"require_consent": True, "verify_rate": 1e-6})
    subject = admin.post(f"{G}/subjects", json={"id": "ann", "name": "Ann", "suspended": True})
    gallery = admin.read(G)
    for method, path, operation in changing_operations(admin):
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        target = path.replace("{gallery}", "default").replace("{subject_id}", "ann")
        if operation.get("x-roles", []) in ([], ["door"]):
            continue  # an admin's key is of no use there
        if body and method in ("patch", "post") and "{" not in target and "webhook" not in target:
            admin.request(method, target, json=body["example"]).raise_for_status()
    assert admin.read(G) == gallery | {"subjects": 2}
    assert admin.read(f"{G}/subjects/ann") == subject.json()
    assert not any(each["erase_at"] for each in admin.items(f"{G}/subjects"))
    assert not any(each["erase_after_idle_days"] for each in admin.items("/v1/galleries"))
