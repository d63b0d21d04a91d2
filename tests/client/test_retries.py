import socket
import time

import httpx
import pytest

from knuckleid import Client, errors
from tests.service import free_port, image


class BadLine(httpx.HTTPTransport):
    """Meets each request with the next of its faults, and works once they are used up."""

    def __init__(self, *faults):
        super().__init__()
        self.faults, self.requests = list(faults), []

    def handle_request(self, request):
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, httpx.Response):
            return fault
        if fault is httpx.ConnectError:
            raise fault("refused")
        response = super().handle_request(request)
        if fault:
            response.read()
            raise fault("the answer was lost")
        return response


def busy(retry_after):
    problem = {"title": "", "status": 503, "code": "unavailable", "detail": "Too busy."}
    return httpx.Response(503, json=problem, headers={"Retry-After": str(retry_after)})


def test_a_door_whose_answer_is_lost_gets_it_again_and_is_no_replay(service, client):
    client.enrol("employee-1", image(1, 0))
    line = BadLine(httpx.ReadError, httpx.Response(502))
    with Client(service.address, service.caller("door").key, transport=line) as door:
        assert door.identify(image(1, 5)).subject_id == "employee-1"
        assert len(line.requests) == 3
        assert len(list(client.list_events(operation="identify"))) == 1
        assert door.identify(image(1, 5)).reason == "replay"


def test_a_change_is_sent_again_only_if_it_never_left(service, client):
    line = BadLine(httpx.ConnectError, httpx.ReadError, busy(0))
    with Client(service.address, service.admin.key, transport=line, retries=5) as unlucky:
        with pytest.raises(errors.UnreachableError):
            unlucky.create_key("front-door", "door")
        with pytest.raises(errors.UnavailableError):
            unlucky.create_key("back-door", "door")
    assert sorted(key.name for key in client.list_keys()) == ["admin", "front-door"]


def test_retry_after_is_honoured_within_a_bound(service):
    line = BadLine(busy(1), None, busy(60), busy(0), busy(0), busy(0))
    with Client(service.address, service.admin.key, transport=line) as client:
        started = time.monotonic()
        assert client.read_own_key().role == "admin" and time.monotonic() - started >= 1
        for requests in (3, 6):
            with pytest.raises(errors.UnavailableError):
                client.read_own_key()
            assert len(line.requests) == requests


def test_a_lock_out_is_reported_and_not_waited_out(start):
    service, line = start(verify_failures=1, verify_lockout_seconds=3), BadLine()
    with Client(service.address, service.caller("door").key, transport=line) as door:
        door.verify("employee-1", image(2, 0))
        with pytest.raises(errors.TooManyAttemptsError) as raised:
            door.verify("employee-1", image(2, 1))
    assert raised.value.retry_after > 0 and len(line.requests) == 2


def test_a_silent_service_costs_one_timeout():
    line = BadLine()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with (
            Client(url, "kid_any", timeout=0.2, transport=line) as client,
            pytest.raises(errors.UnreachableError, match="timed out"),
        ):
            client.identify(b"image")
    assert len(line.requests) == 1


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_programs_answer_is_an_error(status):
    line = BadLine(httpx.Response(status, text="<html>match</html>"))
    with (
        Client(f"http://127.0.0.1:{free_port()}", "kid_any", transport=line) as client,
        pytest.raises(errors.UnexpectedAnswerError, match=str(status)),
    ):
        client.identify(b"image")


def test_loopback_goes_through_no_proxy(service, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with Client(service.address, service.admin.key) as client:
        assert client.read_own_key().role == "admin"


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("localhost:8000", "secret"),
        ("http://a:secret@localhost", "k"),
        ("http://localhost", "secret é"),
    ],
)
def test_a_bad_url_or_key_is_refused_without_being_quoted(url, key):
    with pytest.raises(errors.KnuckleidError) as raised:
        Client(url, key)
    assert "secret" not in str(raised.value)
