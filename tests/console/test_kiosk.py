import pytest

from knuckleid.recognition.synthetic import synthetic_hand
from tests.console.browser import PHONE, UNANSWERED
from tests.console.person import Person
from tests.service import G

pytestmark = pytest.mark.browser

DOOR = f"{G}/doors/front"
READY = "Show the back of your hand"


@pytest.fixture(autouse=True)
def door(admin):
    admin.put(DOOR, json={})


def pair(kiosk, code):
    kiosk.page.goto(f"{kiosk.address}/kiosk")
    kiosk.fill("Pairing code", code)
    kiosk.press("Pair")


@pytest.fixture
def start_kiosk(admin, monkeypatch):
    def start(kiosk):
        person = Person(kiosk.page, monkeypatch)
        pair(kiosk, admin.post(f"{DOOR}/pairing").json()["code"])
        kiosk.is_at(READY)
        return person

    return start


def enrol_ana(admin, **details):
    admin.send_images(f"{G}/subjects/ana/samples", synthetic_hand(1)).raise_for_status()
    admin.patch(f"{G}/subjects/ana", json={"name": "Ana", **details}).raise_for_status()


def flashes(kiosk, title):
    """Watched from within the page, since a busy test could miss the seconds that it is shown."""
    is_shown = "(title) => document.querySelector('h1').textContent === title"
    kiosk.page.wait_for_function(is_shown, arg=title, timeout=60_000)


def decisions(admin):
    return admin.items(f"{G}/events", door="front")


def test_it_is_paired_once_stays_paired_and_is_revoked(signed_out, admin, monkeypatch):
    console = signed_out
    Person(console.page, monkeypatch)
    console.sign_in(admin)
    console.go("Doors")
    console.follow("front")
    console.press("Pair a kiosk")
    code = console.page.get_by_role("textbox", name="The pairing code").input_value()
    pair(console, code.lower())
    console.is_at(READY)
    console.page.reload()
    console.is_at(READY)

    console.page.goto(f"{console.address}/console#/default/door?name=front")
    console.shows("online")
    console.press("Revoke", "Revoke key")
    console.shows("It has no valid key.")
    pair(console, code)
    console.shows("key was revoked")
    console.faults_beside("Pairing code", "mistyped, used or too old")
    assert console.page.evaluate("localStorage.length") == 0
    assert console.camera_states() == ["ended"]
    console.was_refused(401, 404)


def test_each_arrival_gets_one_decision_and_a_greeting_behind_a_proxy(proxied, admin, start_kiosk):
    kiosk = proxied
    enrol_ana(admin)
    kiosk.page.set_viewport_size(PHONE)
    person = start_kiosk(kiosk)
    person.arrive(1)
    flashes(kiosk, "Welcome, Ana")
    kiosk.is_at("Take your hand away")
    kiosk.until(lambda: sum(url.endswith("/inspect") for url in kiosk.requests) > 3)
    assert [(each["subject_id"], each["live"]) for each in decisions(admin)] == [("ana", True)]
    person.leave()
    kiosk.is_at(READY)
    person.arrive(2)
    flashes(kiosk, "Not admitted")
    assert len(decisions(admin)) == 2


def test_someone_who_is_exempt_passes_with_a_typed_card(signed_out, admin, start_kiosk):
    enrol_ana(admin, cards=["77:30211"], liveness_exempt=True)
    person = start_kiosk(signed_out)
    person.arrive(1, is_print=True)  # drawn now, since a card waits for ten seconds only
    person.leave()
    signed_out.page.keyboard.type("5076483\n")
    signed_out.shows("Your card was read.")
    person.arrive(1, is_print=True)
    flashes(signed_out, "Welcome, Ana")
    assert decisions(admin)[0]["operation"] == "verify"


def test_it_rests_before_an_empty_room_and_recovers_from_camera_and_network(
    signed_out, admin, start_kiosk
):
    kiosk, sockets = signed_out, []
    kiosk.page.on("websocket", lambda socket: sockets.append(socket))
    person = start_kiosk(kiosk)
    kiosk.until(lambda: sockets and sockets[0].is_closed())  # its first look around
    kiosk.page.wait_for_timeout(600)
    assert len(sockets) == 1

    person.freeze_camera()
    kiosk.is_at("The camera is out of order")
    kiosk.until(lambda: admin.read(DOOR)["status"] == "faulty")
    kiosk.page.context.set_offline(True)
    person.freeze_camera(False)
    kiosk.is_at("Out of service")
    kiosk.page.context.set_offline(False)
    kiosk.is_at(READY)
    assert admin.read(DOOR)["status"] == "online"
    assert kiosk.camera_states().count("live") == 1
    kiosk.was_refused(UNANSWERED)
