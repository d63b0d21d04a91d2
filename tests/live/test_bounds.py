"""What a socket may do before there is any hand."""

import json
import time
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from knuckleid import Client, errors
from tests.live.sockets import EMPTY, LARGE, bare_socket, empty_frame, ending
from tests.service import BLANK, G, eventually


def test_the_first_message_is_refused_as_a_request_would_be(service, admin):
    door, auditor = service.caller("door").key, service.caller("auditor").key
    unauthenticated, invalid = (4401, "unauthenticated"), (4422, "invalid_request")
    for first, expected in [
        ("not JSON", unauthenticated),
        (EMPTY, unauthenticated),
        ({"key": 1}, unauthenticated),
        ({"key": "wrong", "misspelt": 1}, unauthenticated),
        ({"key": auditor}, (4403, "forbidden")),
        ({"key": door, "enrol": {"subject_id": "ann"}}, (4403, "forbidden")),
        ({"key": door, "subject": "ann"}, invalid),
        ({"key": door, "card": ""}, invalid),
        ({"key": door, "subject_id": ""}, invalid),
        ({"key": door, "card": "17", "subject_id": "ann"}, invalid),
        ({"key": admin.key, "enrol": {"subject_id": "ann", "liveness_exempt": True}}, invalid),
    ]:
        with bare_socket(service, first) as socket:
            assert ending(socket) == expected, first
    for key, expected in ((door, (4403, "forbidden")), (admin.key, (4404, "not_found"))):
        with bare_socket(service, {"key": key}, "/v1/galleries/annex/live") as socket:
            assert ending(socket) == expected
    with pytest.raises(InvalidStatus, match="403"), bare_socket(service, "", "/console/main.js"):
        pass


def test_a_frame_must_be_a_jpeg_of_bounded_size(service, admin):
    for frame, expected in [
        ("text", (4422, "invalid_request")),
        (BLANK, (4415, "unsupported_media_type")),
        (empty_frame(1920, 1088), (4413, "image_too_large")),
    ]:
        with bare_socket(service, {"key": admin.key}) as socket:
            socket.send(frame)
            assert ending(socket) == expected
    with bare_socket(service, {"key": admin.key}) as socket:
        for frame in (LARGE, empty_frame(1080, 1920)):
            socket.send(frame)
            assert json.loads(socket.recv(20))["prompt"] == "show"
        with suppress(ConnectionClosed):
            socket.send(LARGE + b"\0")
        assert ending(socket) in ((1009, None), (None, None))  # a reset may overtake the code


def test_the_client_raises_the_reason_even_while_it_sends_a_large_frame(service, admin):
    with Client(service.address, "wrong") as client, client.live() as live:
        with pytest.raises(errors.ImageTooLargeError):
            live.send(LARGE + b"\0")
        with pytest.raises(errors.UnauthenticatedError):
            live.send(LARGE)
        with pytest.raises(errors.InvalidRequestError, match="over"):
            live.send(EMPTY)
    service.stop()
    stopped = Client(service.address, admin.key)
    with stopped, pytest.raises(errors.UnreachableError), stopped.live():
        pass


def test_a_key_has_few_sockets_whose_frames_are_paced_and_count_against_nobody(start):
    service = start(live_sockets_per_key=1, identifies_per_minute=1)
    door = Client(service.address, service.caller("door").key)

    def another(client):
        with client.live() as live:
            return live.send(EMPTY).prompt

    def is_free():
        with suppress(errors.TooManyAttemptsError):
            return another(door)

    with door, Client(service.address, service.admin.key) as admin:
        started = time.monotonic()
        with door.live() as live:
            replies = [live.send(EMPTY) for _ in range(12)]
            assert time.monotonic() - started > 11 / 30
            assert all(it.prompt == "show" and it.advice and not it.is_last for it in replies)
            with pytest.raises(errors.TooManyAttemptsError) as refused:
                another(door)
            assert (refused.value.reason, refused.value.retry_after) == ("too_many_sockets", 1)
            assert another(admin) == "show"
        eventually(is_free)
        assert not [event for event in admin.list_events() if event.operation]


def test_a_socket_ends_in_time_with_or_without_frames(start):
    service = start(live_seconds=0.2, upload_seconds=1)
    with Client(service.address, service.admin.key) as client:
        with client.live(subject_id="ann") as live:
            while (answer := live.send(EMPTY).answer) is None:
                pass
        assert (answer.decision, answer.event_id, answer.live) == ("retake", None, False)
        with client.enrol_live("ann") as live, pytest.raises(errors.UnusableImageError):
            eventually(lambda: live.send(EMPTY))
        assert not list(client.list_subjects())
    with bare_socket(service, {"key": service.admin.key}) as socket:
        assert ending(socket) == (4408, "request_too_slow")


def test_a_revocation_on_another_replica_ends_a_busy_and_an_idle_socket(start, service):
    door, replica = service.caller("door"), start()
    with (
        Client(service.address, door.key) as client,
        client.live() as busy,
        bare_socket(service, {"key": door.key}) as idle,
    ):
        idle.send(EMPTY), idle.recv(20), busy.send(EMPTY)
        replica.admin.delete(f"/v1/keys/{client.read_own_key().id}").raise_for_status()
        with pytest.raises(errors.UnauthenticatedError):
            eventually(lambda: busy.send(EMPTY))
        assert ending(idle) == (4401, "unauthenticated")
    assert not replica.admin.items(f"{G}/events", door="door")
