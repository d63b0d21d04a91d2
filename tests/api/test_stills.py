import shlex

import jwt
from typer.testing import CliRunner

from knuckleid.cli.main import app
from knuckleid.services.decisions import liveness
from tests.service import G, image, problem

ONE = f"{G}/subjects/employee-1"


def test_a_new_door_refuses_every_kind_of_still_until_its_advice_is_followed(service, admin):
    admin.enrol(1)
    admin.patch(ONE, json={"cards": ["17"], "liveness_exempt": True}).raise_for_status()
    door = service.caller("door", "Ann's gate", accept_stills=False)
    paths = [f"{G}/identify", f"{G}/cards/17/verify", *[f"{ONE}/verify"] * 6]
    for path in paths:
        answer = door.send_images(path, image(1, 5)).raise_for_status().json()
        assert (answer["decision"], answer["reason"]) == ("retake", "liveness_required")
        assert (answer["subject_id"], answer["token"], answer["live"]) == (None, None, False)
    assert len(admin.items(f"{G}/events", reason="liveness_required")) == len(paths)
    assert admin.read(f"{ONE}/lockout")["failures"] == 0

    command = answer["advice"].rpartition(": knuckleid ")[2]
    (notice,) = liveness.notices(service.installation)
    assert notice.endswith(command)
    variables = {"KNUCKLEID_URL": service.address, "KNUCKLEID_API_KEY": admin.key}
    assert CliRunner().invoke(app, shlex.split(command), env=variables).exit_code == 0
    assert door.who(1) == "employee-1" and not liveness.notices(service.installation)


def test_a_still_says_that_it_is_one_and_its_retry_ends_with_the_setting(service, admin):
    admin.enrol(1)
    door, retry = service.caller("door", "gate"), {"Idempotency-Key": "once"}
    for shot, caller in enumerate((admin, service.caller("enroller"), door), 3):
        answer = caller.identify(1, shot, headers=retry).json()
        claims = jwt.decode(answer["token"], options={"verify_signature": False})
        (event,) = admin.items(f"{G}/events", limit=1)
        assert answer["live"] is claims["live"] is event["live"] is False
        assert event["door"] == ("gate" if caller is door else None)
    admin.put(f"{G}/doors/gate", json={})
    assert door.identify(1, shot, headers=retry).json()["reason"] == "liveness_required"


def test_only_an_admin_exempts_and_the_log_says_so(service, admin):
    admin.enrol(1)
    enroller, exempt = service.caller("enroller"), {"liveness_exempt": True}
    assert problem(enroller.patch(ONE, json=exempt)) == (403, "forbidden")
    assert enroller.post(f"{G}/subjects", json={"id": "new", **exempt}).status_code == 422
    assert admin.read(ONE)["liveness_exempt"] is False
    assert admin.patch(ONE, json=exempt).json()["liveness_exempt"] is True
    (event,) = admin.items(f"{G}/events", type="subject.updated")
    assert event["detail"]["changes"] == {"liveness_exempt": {"old": False, "new": True}}
    assert enroller.patch(ONE, json={"name": "Ann", **exempt}).json()["name"] == "Ann"
