import re

import pytest

from knuckleid.storage import tables
from tests.console.browser import PHONE, UNANSWERED, expect, open_console
from tests.service import G, free_port, image

pytestmark = pytest.mark.browser

ENROLLER_PAGES = ["Enrol", "Identify", "Subjects", "Doors", "Models"]
ADMIN_PAGES = [*ENROLLER_PAGES, "Events", "Keys", "Webhooks", "Galleries"]
STORED = "[sessionStorage.length, localStorage.length, document.cookie]"


def menu(console):
    return console.page.get_by_role("navigation").get_by_role("link")


def test_a_key_lives_in_the_tab_until_it_is_signed_out_or_revoked(signed_out, service, admin):
    console = signed_out
    console.page.goto(service.address)
    console.shows(".venv/bin/knuckleid keys create")  # where `make run` installs it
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
    console.shows("This is the last admin key for all galleries.")
    console.press("Revoke the last admin key")
    console.is_at("Sign in")
    assert console.page.evaluate(STORED) == [0, 0, ""]
    assert not any(admin.key in url for url in console.requests)
    console.was_refused(401)


def test_an_enroller_is_offered_nothing_that_it_may_not_do(signed_out, service, admin):
    console = signed_out
    admin.enrol(1)
    console.sign_in(service.caller("enroller"))
    expect(menu(console)).to_have_text(ENROLLER_PAGES)
    for title in ENROLLER_PAGES:
        console.go(title)
    expect(console.page.locator(".stored")).to_have_count(0)
    console.open_subject("employee-1")
    console.main.get_by_text("Samples").click()
    console.shows("Sample 2")
    expect(console.button("Export").or_(console.page.locator(".stored"))).to_have_count(0)


def test_a_door_identifies_and_verifies_in_its_own_gallery(signed_out, service, admin):
    console = signed_out
    admin.post("/v1/galleries", json={"name": "workshop"})
    admin.enrol(1, gallery="/v1/galleries/workshop")
    admin.put("/v1/galleries/workshop/doors/door", json={"accept_stills": True})
    console.sign_in(service.caller("door", galleries=["workshop"]))
    expect(menu(console)).to_have_text(["Identify"])
    console.choose_files(image(1, 4))
    console.shows("Match: employee-1")
    expect(console.main).not_to_contain_text("Score")
    console.fill("Verify against", "employee-2")
    console.choose_files(image(1, 5))
    console.shows("No match")


def test_a_link_into_another_gallery_shows_nobody_of_this_one(signed_out, service, admin):
    console = signed_out
    admin.post("/v1/galleries", json={"name": "workshop"})
    admin.post(f"{G}/subjects", json={"id": "ana", "name": "Ana of default"})
    console.sign_in(service.caller("enroller"))
    console.page.goto(f"{service.address}/console#/workshop/subject?id=ana")
    console.shows("This key has no gallery “workshop”.")
    expect(console.main).not_to_contain_text("Ana")
    console.open_subject("ana", "Ana of default")


def test_the_chooser_has_every_gallery(console, admin):
    for number in range(101):
        admin.post("/v1/galleries", json={"name": f"site-{number:03}"})
    console.go("Subjects")
    console.choose("Gallery", "site-100")
    console.page.wait_for_url("**/site-100/subjects")


def test_a_new_key_is_shown_once_and_works(console, service):
    console.go("Keys")
    console.press("New key")
    console.fill("Name", "front-door")
    console.press("Create")
    key = console.page.get_by_role("textbox", name="The new key").input_value()
    assert service.using(key).read("/v1/me")["role"] == "door"
    console.press("Done")
    expect(console.rows).to_contain_text(["admin", "front-door"])
    expect(console.page.locator("dialog")).to_have_count(0)
    assert key not in console.page.content()
    expect(console.button("New key")).to_be_focused()

    console.press("New key")
    console.fill("Name", "deputy")
    console.choose("Role", "admin of all galleries: does everything")
    console.press("Create")
    key = console.page.get_by_role("textbox", name="The new key").input_value()
    assert service.using(key).read("/v1/me")["galleries"] is None


def test_a_gallery_is_created_set_chosen_and_deleted(console, admin):
    console.go("Galleries")
    console.press("New gallery")
    console.fill("Name", "my workshop")
    console.press("Create")
    console.faults_beside("Name", "Use up to 64 plain letters")
    expect(console.field("Name")).to_be_focused()
    console.was_refused(422)
    console.fill("Name", "workshop")
    console.press("Create")
    expect(console.rows).to_have_count(2)
    console.press("Settings")
    console.fill("rate of identify", "0.00001")
    console.fill("idle days", "30")
    console.press("Save")
    console.shows("Erase idle subjects?")
    console.press("Cancel")
    expect(console.field("idle days")).to_have_value("30")
    console.press("Save", "Save and erase")
    console.shows("after 30 days")
    assert admin.read("/v1/galleries/workshop")["identify_rate"] == 1e-5
    admin.enrol(1, gallery="/v1/galleries/workshop")
    console.go("Subjects")
    console.shows("employee-1")
    console.choose("Gallery", "default")
    console.shows("Nobody is enrolled yet.")


def test_a_gallery_is_deleted_only_with_as_many_subjects_as_were_named(console, service, admin):
    subjects = "/v1/galleries/workshop/subjects"
    admin.post("/v1/galleries", json={"name": "workshop"})
    service.caller("enroller", galleries=["workshop"])
    console.go("Galleries")
    expect(console.rows).to_have_count(2)
    admin.post(subjects, json={"id": "a"})
    console.press("Delete", "Delete gallery")
    console.shows("This erases 1 subject,")
    console.faults_beside("Type the gallery's name", "Fill this in.")
    admin.post(subjects, json={"id": "b"})
    console.fill("Type the gallery's name", "workshop")
    console.press("Delete gallery")
    console.shows("Nothing was deleted")
    console.was_refused(409)
    console.press("Cancel", "Delete")
    console.shows("This erases 2 subjects,")
    console.fill("Type the gallery's name", "workshop")
    console.press("Delete gallery")
    expect(console.rows).to_have_count(1)
    console.go("Keys")
    expect(console.rows.last).to_contain_text("revoked")


def test_requiring_consent_says_how_many_it_shuts_out_and_lists_them(console, admin):
    admin.enrol_all([1, 2], shots=[0])
    admin.put(f"{G}/subjects/employee-2/consent", json={"statement": "Form v2"})
    console.go("Galleries")
    console.press("Settings")
    console.field("Require a consent").check()
    console.press("Save")
    console.shows("Shut out 1 subject?")
    console.press("Require consent")
    console.shows("required")
    console.go("Subjects")
    console.choose("Standing", "no consent")
    expect(console.rows).to_have_text([re.compile("employee-1no consent")])


def test_a_webhook_is_added_followed_and_deleted(browser, start):
    service = start(webhook_allow="127.0.0.1")
    with open_console(browser, service.address) as console:
        console.sign_in(service.admin)
        console.go("Webhooks")
        console.press("New webhook")
        console.fill("Address", f"http://127.0.0.1:{free_port()}/door")  # where nothing listens
        console.page.get_by_label("subject.created").check()
        console.press("Create")
        secret = console.page.get_by_role("textbox", name="The signing secret").input_value()
        assert secret.startswith("whsec_")
        console.press("Done")
        console.shows("untried")
        service.admin.enrol(1)
        service.start_worker()
        console.shows("failing")
        service.change(tables.webhooks.update().values(enabled=False))
        console.return_to_tab()
        console.press("Resume")
        expect(console.button("Resume")).to_have_count(0)
        console.follow("Deliveries")
        expect(console.rows).to_contain_text(["subject.created"])
        console.go("Webhooks")
        console.press("Delete", "Delete webhook")
        console.shows("No webhooks yet.")
        assert service.admin.items(f"{G}/webhooks") == []


def test_no_page_is_wider_than_a_phone(console, admin):
    long_id = "employee" * 16
    admin.enrol(1, subject=long_id)
    admin.put(f"{G}/doors/{long_id}", json={"rules": [{"group": long_id[:100]}]})
    console.page.set_viewport_size(PHONE)
    for title in [*ADMIN_PAGES, long_id]:
        (console.go if title in ADMIN_PAGES else console.open_subject)(title)
        expect(console.page.locator("[aria-busy]")).to_have_count(0)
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
    console.was_refused(UNANSWERED)
