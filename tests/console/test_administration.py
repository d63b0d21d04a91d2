import pytest

from tests.console.browser import expect, open_console
from tests.service import G, free_port, image

pytestmark = pytest.mark.browser

ENROLLER_PAGES = ["Enrol", "Identify", "Subjects", "Models"]
ADMIN_PAGES = ["Enrol", "Identify", "Subjects", "Events", "Models", "Keys", "Webhooks", "Galleries"]
STORED = "[sessionStorage.length, localStorage.length, document.cookie]"


def menu(console):
    return console.page.get_by_role("navigation").get_by_role("link")


def test_a_key_lives_in_the_tab_until_it_is_signed_out_or_revoked(signed_out, service, admin):
    console = signed_out
    console.page.goto(service.address)
    console.fill("API key", "kid_wrong")
    console.press("Sign in")
    console.shows("unknown, expired or revoked")
    console.sign_in(admin)
    console.page.reload()
    console.is_at("Enrol")
    assert console.page.evaluate(STORED) == [1, 0, ""]
    console.go("Keys")
    console.press("Revoke")
    console.shows("You are signed in with this key.")
    console.press("Revoke key")
    console.is_at("Sign in")
    assert console.page.evaluate(STORED) == [0, 0, ""]
    assert not any(admin.key in url for url in console.requests)
    console.was_refused(401, 401)


def test_an_enroller_is_offered_nothing_that_it_may_not_do(signed_out, service, admin):
    console = signed_out
    admin.enrol(1)
    console.sign_in(service.caller("enroller"))
    expect(menu(console)).to_have_text(ENROLLER_PAGES)
    for title in ENROLLER_PAGES:
        console.go(title)
    expect(console.page.locator(".stored")).to_have_count(0)
    console.open_subject("employee-1")
    console.shows("Sample 2")
    expect(console.button("Export").or_(console.page.locator(".stored"))).to_have_count(0)


def test_a_door_identifies_and_verifies_in_its_own_gallery(signed_out, service, admin):
    console = signed_out
    admin.post("/v1/galleries", json={"name": "workshop"})
    admin.enrol(1, gallery="/v1/galleries/workshop")
    console.sign_in(service.caller("door", galleries=["workshop"]))
    console.page.goto(f"{service.address}/console#/default/keys")
    console.page.reload()
    expect(menu(console)).to_have_text(["Identify"])
    console.choose_files(image(1, 4))
    console.shows("Match: employee-1")
    expect(console.main).not_to_contain_text("Score")
    console.fill("Verify against", "employee-2")
    console.choose_files(image(1, 5))
    console.shows("No match")


def test_a_new_key_is_shown_once_and_works(console, service):
    console.go("Keys")
    console.press("New key")
    console.fill("Name", "front-door")
    console.press("Create")
    key = console.page.get_by_role("textbox", name="The new key").input_value()
    assert service.using(key).read("/v1/me")["role"] == "door"
    console.press("Done")
    expect(console.rows).to_contain_text(["admin", "front-door"])
    assert key not in console.page.content()


def test_a_gallery_is_created_set_chosen_and_deleted(console, admin):
    console.go("Galleries")
    console.press("New gallery")
    console.fill("Name", "workshop")
    console.press("Create")
    expect(console.rows).to_have_count(2)
    console.press("Settings")
    console.fill("rate of identify", "0.00001")
    console.fill("idle days", "30")
    console.press("Save", "Save and erase")
    console.shows("after 30 days")
    assert admin.read("/v1/galleries/workshop")["identify_rate"] == 1e-5
    admin.enrol(1, gallery="/v1/galleries/workshop")
    console.go("Subjects")
    console.shows("employee-1")
    console.choose("Gallery", "default")
    console.shows("Nobody is enrolled yet.")
    console.go("Galleries")
    console.press("Delete", "Delete gallery")
    assert len(admin.items("/v1/galleries")) == 2
    console.fill("Type the gallery's name", "workshop")
    console.press("Delete gallery")
    expect(console.rows).to_have_count(1)


def test_events_are_filtered_and_exported(console, admin):
    admin.enrol(1)
    admin.identify(1)
    admin.identify(2)
    console.go("Events")
    console.shows("below threshold")
    console.choose("Of", "all")
    console.shows("key.created")
    console.choose("Event", "decision.match")
    expect(console.rows).to_have_count(1)
    _, row = console.download("Export CSV").splitlines()
    assert "employee-1" in row


def test_a_webhook_is_added_followed_and_deleted(browser, start):
    service = start(webhook_allow="127.0.0.1")
    with open_console(browser, service.address) as console:
        console.sign_in(service.admin)
        console.go("Webhooks")
        console.press("New webhook")
        console.fill("Address", f"http://127.0.0.1:{free_port()}/door")  # no worker sends to it
        console.page.get_by_label("subject.created").check()
        console.press("Create")
        secret = console.page.get_by_role("textbox", name="The signing secret").input_value()
        assert secret.startswith("whsec_")
        console.press("Done")
        service.admin.enrol(1)
        console.main.get_by_role("link", name="Deliveries").click()
        console.is_at("Deliveries")
        expect(console.rows).to_contain_text(["subject.created"])
        console.go("Webhooks")
        console.press("Delete", "Delete webhook")
        console.shows("No webhooks yet.")
        assert service.admin.items(f"{G}/webhooks") == []


def test_no_page_is_wider_than_a_phone(console, admin):
    long_id = "employee" * 16
    admin.enrol(1, subject=long_id)
    console.page.set_viewport_size({"width": 320, "height": 640})
    for title in [*ADMIN_PAGES, long_id]:
        (console.go if title in ADMIN_PAGES else console.open_subject)(title)
        console.page.wait_for_timeout(100)  # for its lists
        assert console.page.evaluate("document.documentElement.scrollWidth") == 320, title


def test_the_api_reference_needs_no_other_origin_and_can_call_a_route(signed_out, service, admin):
    console = signed_out
    paths = admin.read("/openapi.json")["paths"]
    console.page.goto(f"{service.address}/docs")
    console.shows("OAS 3.1")
    expect(console.page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
    console.press("Authorize")
    console.page.locator(".modal-ux input").fill(admin.key)
    console.press("Apply credentials", "Close")
    console.page.get_by_text("Read the calling key").click()
    console.press("Try it out", "Execute")
    expect(console.page.locator(".live-responses-table")).to_contain_text('"role": "admin"')


def test_a_service_that_is_out_of_reach_is_named_and_can_be_tried_again(console):
    console.is_at("Enrol")
    console.page.context.set_offline(True)
    console.page.get_by_role("link", name="Subjects").click()
    console.shows("The service does not answer.")
    console.page.context.set_offline(False)
    console.press("Try again")
    console.is_at("Subjects")
    assert set(console.faults) == {"Failed to load resource: net::ERR_INTERNET_DISCONNECTED"}
    console.faults.clear()
