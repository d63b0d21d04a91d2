"""Synthetic people at a door. Each presentation takes seconds, so a test checks many things."""

import time
from types import SimpleNamespace

import pytest

from knuckleid import Client, TokenChecker, errors
from knuckleid.api.routes import live as route
from knuckleid.recognition.synthetic.people import SyntheticPerson
from tests.service import eventually


@pytest.fixture
def service(start):
    return start(verify_failures=2)


@pytest.fixture
def present(monkeypatch):
    """Lets a person follow the prompts, by a clock that each frame moves on and no load can."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(route, "time", clock)

    def present(live, hand, is_print=False, until=lambda reply: reply.is_last):
        person, prompt = SyntheticPerson(hand, is_print, clock.monotonic), "show"
        clock.now = time.monotonic()
        while not until(reply := live.send(person.frame(prompt))):
            prompt, clock.now = reply.prompt, clock.now + 0.1
        return reply

    return present


@pytest.fixture
def staff(service):
    with Client(service.address, service.admin.key) as client:
        client.enrol("ann", SyntheticPerson(1).frame("show"), cards=["17"])
        yield client


@pytest.fixture
def door(service):
    with Client(service.address, service.caller("door", "gate", accept_stills=False).key) as client:
        yield client


def decisions(staff):
    return [event for event in staff.list_events() if event.operation]


def is_prompted(reply):
    return reply.prompt != "show"


def test_a_person_enrols_live_and_gets_one_event_and_one_token_at_a_replica(
    start, staff, door, present
):
    replica = Client(start().address, staff.create_key("desk", "enroller").key)
    with replica, replica.enrol_live("bo", name="Bo", consent="Form 2") as live:
        enrolment = present(live, 2).enrolment
    subject = staff.read_subject("bo")
    assert (subject.name, subject.consent.statement) == ("Bo", "Form 2")
    assert subject.samples == enrolment.added >= 8

    with door.live() as live:
        reply = present(live, 2)
    assert reply and (reply.answer.subject_id, reply.answer.live) == ("bo", True)
    assert reply.answer.score is None
    claims = TokenChecker(door.read_public_keys(), door="gate").check(reply.answer.token, "bo")
    (event,) = decisions(staff)
    assert (claims.live, claims.exempt, claims.event) == (True, False, event.id)
    assert (event.live, event.door, event.detail) == (True, "gate", None)

    with door.live(card="17") as live:  # which is not his
        answer = present(live, 2).answer
    assert (answer.decision, answer.live, answer.token) == ("no_match", False, None)
    assert (decisions(staff)[0].reason, decisions(staff)[0].live) == ("below_threshold", False)


def test_a_print_and_a_hang_up_are_logged_and_lock_the_known_hand_out(staff, door, present):
    with door.live() as live:
        reply = present(live, 1, is_print=True)
    answer = reply.answer
    assert not reply and (answer.decision, answer.live) == ("no_match", False)
    assert answer.advice and (answer.reason, answer.subject_id, answer.token) == (None,) * 3

    with door.live(card="17") as live:
        present(live, 1, until=is_prompted)
    eventually(lambda: staff.read_lockout("ann").locked)
    for event in decisions(staff):
        assert (event.subject_id, event.reason, event.live) == ("ann", "not_live", False)
        assert event.detail["liveness"]
    assert len(decisions(staff)) == staff.read_lockout("ann").failures == 2

    with door.live(card="17") as live, pytest.raises(errors.TooManyAttemptsError) as refused:
        present(live, 1)
    assert refused.value.reason == "locked" and refused.value.retry_after


def test_an_exempt_hand_may_keep_still_but_only_with_its_card(staff, door, present):
    staff.update_subject("ann", liveness_exempt=True)

    def answer(hand, **claim):
        with door.live(**claim) as live:
            return present(live, hand, is_print=True).answer

    match = answer(1, card="17")
    claims = TokenChecker(door.read_public_keys(), door="gate").check(match.token, "ann")
    assert (match.live, claims.live, claims.exempt) == (False, False, True)
    assert decisions(staff)[0].detail == {"liveness": "exempt"}
    assert not answer(2, card="17") and not answer(1, subject_id="ann")
