from datetime import timedelta

import pytest

from knuckleid.clock import now
from knuckleid.services.decisions import attempt_limits, conclusion
from knuckleid.services.people import standing
from knuckleid.storage import attempts, retention, tables
from tests.service import G, problem

ANA = f"{G}/subjects/employee-1"


@pytest.fixture
def clock(monkeypatch):
    """The limits' clock, which stands still. Call it with the seconds to move it by."""
    times = [now()]
    for module in (attempt_limits, attempts, standing):
        monkeypatch.setattr(module, "now", lambda: times[-1])
    return lambda seconds: times.append(times[-1] + timedelta(seconds=seconds))


@pytest.fixture
def door(service, admin, clock):
    admin.enrol(1)
    return service.caller("door", "gate")


def test_waits_grow_to_an_hour_and_after_fifty_failures_an_operator_must_unlock(
    service, door, clock
):
    waits = []
    for _ in range(50):
        reply = door.verify("employee-1", finger=3)
        if reply.status_code == 429:
            waits.append(int(reply.headers["Retry-After"]))
            clock(waits[-1])
            reply = door.verify("employee-1", finger=3)
        assert reply.json()["decision"] == "no_match"
    assert waits == [30, 60, 120, 240, 480, 960, 1920] + [3600] * 38

    clock(10 * 365 * 86_400)
    with service.installation.database.write() as db:
        retention.delete_before(db, retention.ATTEMPTS, attempt_limits.now(), 100)
    refused = door.verify("employee-1", finger=1)
    assert problem(refused) == (429, "too_many_attempts") and "Retry-After" not in refused.headers
    desk = service.caller("enroller")
    assert desk.read(f"{ANA}/lockout") == {"failures": 50, "locked": True, "until": None}
    assert desk.read(f"{ANA}/admission", door="gate")["reason"] == "locked"
    assert desk.read(ANA)["standing"] == "locked"
    assert desk.delete(f"{ANA}/lockout").status_code == 204
    assert door.verify("employee-1", finger=1).json()["decision"] == "match"
    (event,) = service.admin.items(f"{G}/events", type="subject.unlocked")
    assert (event["key_name"], event["detail"]) == ("enroller", {"failures": 50})


def test_a_locked_subject_does_not_pass_identify_and_the_desk_sees_why(service, door, clock):
    for _ in range(6):
        door.verify("employee-1", finger=3)
    answer = door.identify(1).json()
    assert answer | {"event_id": 0} == door.identify(3).json() | {"event_id": 0}
    refusals = service.caller("enroller").items(f"{ANA}/refusals", limit=3)
    assert [(it["type"], it["reason"], it["door"], it["score"]) for it in refusals] == [
        ("decision.no_match", "locked", "gate", None),
        ("attempt.blocked", "locked", "gate", None),
        ("decision.no_match", "below_threshold", "gate", None),
    ]
    assert service.admin.read(ANA)["standing"] == "locked"
    clock(30)
    assert service.admin.read(ANA)["standing"] == "enrolled"
    assert door.who(1) == "employee-1"
    assert service.admin.read(f"{ANA}/lockout")["failures"] == 0


def test_one_key_cannot_spread_guesses_over_many_subjects(service, admin, door, clock, monkeypatch):
    monkeypatch.setattr(conclusion, "_LOGGED_BLOCKS_PER_MINUTE", 3)
    statuses = [door.verify(f"employee-{n}", finger=99).status_code for n in range(1, 26)]
    assert statuses == [200] * 20 + [429] * 5
    assert door.verify("employee-1", finger=1).headers["Retry-After"] == "3"
    blocked = admin.items(f"{G}/events", type="attempt.blocked")
    assert [(it["operation"], it["reason"]) for it in blocked] == [("verify", "rate_limit")] * 3
    assert service.caller("door").verify("employee-1", 1).json()["decision"] == "match"
    clock(3)
    for shot in (6, 7):  # a match spends nothing
        assert door.verify("employee-1", 1, shot).json()["decision"] == "match"


def test_a_clock_that_is_set_back_blocks_nobody_and_forgets_no_failure(service, door, clock):
    clock(3 * 3600)
    door.identify(3)
    for _ in range(5):
        door.verify("employee-1", finger=3)
    clock(-3 * 3600)
    assert door.identify(3).status_code == door.verify("employee-1", finger=3).status_code == 200
    assert door.verify("employee-1", finger=3).headers["Retry-After"] == "60"
    service.admin.delete(ANA)
    assert not any(row.failures for row in service.rows(tables.attempts))
