import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import httpx
import pytest
from standardwebhooks import Webhook

from knuckleid.errors import TargetNotAllowedError
from knuckleid.services.events import targets
from tests.service import G, eventually, problem

WEBHOOKS = f"{G}/webhooks"


class Receiver(ThreadingHTTPServer):
    """Answers each path with the status that `statuses` gives it. None hangs."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.statuses, self.requests, self.closing = {}, [], threading.Event()

    def at(self, path):
        return [(body, headers) for where, body, headers in self.requests if where == path]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status = self.server.statuses.get(self.path, 204)
        self.server.requests.append((self.path, body, dict(self.headers)))
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def token_seconds():
    return 10


@pytest.fixture
def service(start, token_seconds):
    return start(webhook_allow="127.0.0.0/8, localhost", token_seconds=token_seconds)


def add(admin, url, *types):
    new = {"url": url, "event_types": list(types) or None}
    return admin.post(WEBHOOKS, json=new).raise_for_status().json()


def log(admin, webhook, **params):
    return admin.items(f"{WEBHOOKS}/{webhook['id']}/deliveries", **params)


def test_events_arrive_signed_past_a_receiver_that_hangs(service, admin, receiver):
    receiver.statuses["/dead"] = None
    add(admin, f"{receiver.address}/dead")
    by_name = receiver.address.replace("127.0.0.1", "localhost")
    webhook = add(admin, f"{by_name}/live", "decision.match")
    service.start_worker()
    admin.enrol(1)
    eventually(lambda: receiver.at("/dead"))
    admin.who(2)
    answer = service.caller("door", "front-door").identify(1).json()
    ((body, headers),) = eventually(lambda: receiver.at("/live"))
    payload = Webhook(webhook["secret"]).verify(body, headers)
    assert (payload["type"], f"http://{headers['Host']}") == ("decision.match", by_name)
    expected = {"subject_id": "employee-1", "key_name": "front-door", "token": answer["token"]}
    assert payload["data"].items() >= expected.items() and "score" not in payload["data"]
    (delivery,) = eventually(lambda: log(admin, webhook, status="delivered"))
    assert (delivery["event_id"], delivery["last_result"]) == (answer["event_id"], "HTTP 204")
    assert "secret" not in admin.read(f"{WEBHOOKS}/{webhook['id']}")


@pytest.mark.parametrize("token_seconds", [5])
def test_a_change_is_retried_until_it_arrives_but_a_match_expires(service, admin, receiver):
    receiver.statuses["/"] = 500
    webhook = add(admin, receiver.address, "samples.added", "decision.match")
    service.start_worker()
    admin.enrol(1)
    admin.who(1)
    (match,) = eventually(lambda: log(admin, webhook, status="expired"))
    receiver.statuses.clear()
    (change,) = eventually(lambda: log(admin, webhook, status="delivered"))
    assert (match["event_type"], match["last_result"]) == ("decision.match", "HTTP 500")
    body, headers = receiver.at("/")[-1]
    assert Webhook(webhook["secret"]).verify(body, headers)["type"] == "samples.added"
    tries = [each for _, each in receiver.at("/") if each["webhook-id"] == headers["webhook-id"]]
    assert len(tries) == change["attempts"] > 1


@pytest.mark.parametrize("token_seconds", [3])
def test_a_match_that_expired_while_no_worker_ran_is_never_sent(service, admin, receiver):
    admin.enrol(1)
    webhook = add(admin, receiver.address)
    admin.who(1)
    time.sleep(2)
    service.start_worker()
    assert eventually(lambda: log(admin, webhook, status="expired"))[0]["attempts"] == 0
    assert receiver.requests == []


def test_a_redirect_is_not_followed_and_410_disables(service, admin, receiver):
    receiver.statuses = {"/moved": 307, "/gone": 410}
    moved, gone = (add(admin, receiver.address + p, "decision.no_match") for p in receiver.statuses)
    service.start_worker()
    admin.who(1)
    eventually(lambda: log(admin, moved)[0]["last_result"] == "HTTP 307")
    eventually(lambda: not admin.read(f"{WEBHOOKS}/{gone['id']}")["enabled"])
    admin.who(1)
    assert len(log(admin, gone)) == 1 and not receiver.at("/elsewhere")


def test_a_local_target_needs_the_allow_list_when_it_is_set_and_when_sent_to(
    start, admin, receiver
):
    strict = start()
    reply = strict.admin.post(WEBHOOKS, json={"url": receiver.address})
    assert problem(reply) == (422, "target_not_allowed")
    webhook = add(admin, receiver.address)
    strict.start_worker()
    admin.who(1)
    assert "KNUCKLEID_WEBHOOK_ALLOW" in eventually(lambda: log(admin, webhook)[0]["last_result"])
    assert receiver.requests == []


@pytest.mark.parametrize(
    "address", ["10.1.2.3", "100.64.0.1", "224.0.0.1", "::1", "::ffff:10.1.2.3", "64:ff9b::a01:203"]
)
def test_addresses_that_are_not_public_need_the_allow_list(address):
    """`check` only judges an address. Nothing is resolved or sent."""
    url = httpx.URL("https://receiver.invalid")
    with pytest.raises(TargetNotAllowedError):
        targets.check(url, ip_address(address), "192.168.0.0/16")
    targets.check(url, ip_address(address), f"192.168.0.0/16,{address}")
