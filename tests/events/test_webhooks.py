import ssl
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import httpx
import pytest
import trustme
from standardwebhooks import Webhook

from knuckleid.clock import now
from knuckleid.errors import TargetNotAllowedError
from knuckleid.services.events import targets
from knuckleid.services.maintenance.housekeeping import tidy
from knuckleid.storage import tables
from tests.service import G, eventually, problem

WEBHOOKS = f"{G}/webhooks"
AUTHORITY = trustme.CA()


class Receiver(ThreadingHTTPServer):
    """Answers each path with the status that `statuses` gives it. None hangs."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)
            self.address = f"https://localhost:{self.server_port}"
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
def certificate():
    return None


@pytest.fixture
def receiver(certificate):
    with Receiver(certificate) as server:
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
    # The match's own last try may have been cut off by its expiry.
    eventually(lambda: log(admin, webhook, status="pending")[0]["last_result"] == "HTTP 500")
    receiver.statuses.clear()
    (change,) = eventually(lambda: log(admin, webhook, status="delivered"))
    assert match["event_type"] == "decision.match" and match["attempts"] > 0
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


def test_a_match_from_before_the_clock_was_set_back_is_never_sent(service, admin, receiver):
    webhook = add(admin, receiver.address, "samples.added", "decision.match")
    admin.enrol(1), admin.who(1)
    service.change(tables.events.update().values(at=now() + timedelta(hours=1)))
    admin.who(1)
    tidy(service.installation)
    assert [each["status"] for each in log(admin, webhook)] == ["pending", "cancelled", "pending"]


def test_a_redirect_is_not_followed_and_410_disables(service, admin, receiver):
    receiver.statuses = {"/moved": 307, "/gone": 410}
    moved, gone = (add(admin, receiver.address + p, "decision.no_match") for p in receiver.statuses)
    service.start_worker()
    admin.who(1)
    eventually(lambda: log(admin, moved)[0]["last_result"] == "HTTP 307")
    eventually(lambda: not admin.read(f"{WEBHOOKS}/{gone['id']}")["enabled"])
    admin.who(1)
    assert len(log(admin, gone)) == 1 and not receiver.at("/elsewhere")

    def health():
        return {it["id"]: (it["health"], it["last_result"]) for it in admin.items(WEBHOOKS)}

    assert gone["health"] == "untried" and admin.read(f"{WEBHOOKS}/{moved['id']}")["pending"] == 2
    assert health() == {moved["id"]: ("failing", "HTTP 307"), gone["id"]: ("disabled", "HTTP 410")}
    eventually(lambda: all(each["last_result"] for each in log(admin, moved)))
    receiver.statuses.clear()
    assert admin.post(f"{WEBHOOKS}/{gone['id']}/resume").json()["enabled"]
    admin.who(1)
    eventually(lambda: set(health().values()) == {("ok", "HTTP 204")})
    assert Webhook(gone["secret"]).verify(*receiver.at("/gone")[-1])


@pytest.mark.parametrize("certificate", [AUTHORITY.issue_cert("localhost")])
def test_https_needs_a_trusted_authority_and_the_right_name(start, admin, receiver, tmp_path):
    addresses = receiver.address, receiver.address.replace("localhost", "127.0.0.1")
    named, misnamed = (add(admin, address, "decision.no_match") for address in addresses)
    admin.who(1)
    wary = start(webhook_allow="127.0.0.0/8, localhost")
    wary.start_worker()
    eventually(lambda: "CertificateError" in str(log(admin, named)[0]["last_result"]))
    wary.stop()
    assert receiver.requests == []

    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    start(webhook_allow="127.0.0.0/8, localhost", ca_file=tmp_path / "ca.pem").start_worker()
    eventually(lambda: log(admin, named, status="delivered"), seconds=40)
    eventually(lambda: "mismatch" in str(log(admin, misnamed)[0]["last_result"]), seconds=40)
    ((body, headers),) = receiver.at("/")
    assert Webhook(named["secret"]).verify(body, headers)["type"] == "decision.no_match"


def test_only_the_types_that_are_sent_are_offered(admin, receiver):
    schemas = admin.read("/openapi.json")["components"]["schemas"]
    offered = schemas["NewWebhook"]["properties"]["event_types"]["anyOf"][0]["items"]["enum"]
    assert add(admin, receiver.address, *offered)["event_types"] == offered
    others = set(schemas["EventType"]["enum"]) - set(offered)
    assert {"key.revoked", "gallery.deleted", "backup.restored"} < others
    for kind in others:
        new = {"url": receiver.address, "event_types": [kind]}
        assert problem(admin.post(WEBHOOKS, json=new)) == (422, "invalid_request")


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
