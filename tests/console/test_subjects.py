import json
from urllib.parse import quote

import pytest

from tests.console.browser import expect
from tests.service import G, image

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)><marquee>\"'&amp;#?%41"
SUBJECT = f"{G}/subjects/employee-1"


def test_subjects_are_paged_and_searched(console, admin):
    for number in range(30):
        admin.post(f"{G}/subjects", json={"id": f"employee-{number:02}", "suspended": number == 3})
    console.go("Subjects")
    expect(console.rows).to_have_count(25)
    console.press("Next")
    expect(console.rows).to_have_count(5)
    console.follow("employee-27")
    console.page.go_back()
    console.shows("Page 2")
    console.press("Previous")
    expect(console.rows).to_have_count(25)
    console.fill("Search", "employee-0")
    expect(console.rows).to_have_count(10)
    console.choose("Standing", "suspended")
    expect(console.rows).to_contain_text(["employee-03"])
    expect(console.rows).to_have_count(1)
    console.rows.get_by_role("link").click()
    console.is_at("employee-03")
    console.page.go_back()
    console.is_at("Subjects")
    expect(console.rows).to_have_count(1)
    admin.patch(f"{G}/subjects/employee-03", json={"name": "José O'Connor"})
    console.fill("Search", "jose o\u2019connor")
    console.page.wait_for_url("**search=jose*")
    expect(console.rows).to_contain_text(["José"])
    console.fill("Search", "nobody")
    console.shows("No subject fits")


def test_a_subject_is_suspended_exported_and_loses_a_sample(console, admin):
    admin.enrol(1)
    console.open_subject("employee-1")
    console.main.get_by_text("Samples").click()
    expect(console.page.locator(".stored img")).to_have_count(2)
    console.press("Suspend")
    expect(console.button("Reinstate")).to_be_focused()
    console.button("Reinstate").dispatch_event("click", {"detail": 2})  # a double click's second
    assert admin.identify(1).json()["reason"] == "suspended"
    assert len(json.loads(console.download("Export"))["samples"]) == 2
    console.press("Erase")
    console.page.keyboard.press("Enter")  # Cancel has the focus
    console.press("Delete", "Delete sample")
    expect(console.page.locator(".stored img")).to_have_count(1)
    assert admin.read(SUBJECT)["samples"] == 1


def test_an_edit_sends_only_what_changed_and_keeps_long_numbers(console, admin):
    card, until = 2**64 + 1, "2040-01-31T09:00:17Z"
    new = {"id": "employee-1", "metadata": {"card": card}, "valid_until": until}
    admin.post(f"{G}/subjects", json=new)
    console.open_subject("employee-1")
    console.press("Edit")
    metadata = console.page.get_by_label("Metadata").input_value()
    console.fill("Metadata", "{")
    console.press("Save")
    console.faults_beside("Metadata", "This is not JSON.")
    console.fill("Metadata", metadata.replace("card", "badge"))
    console.press("Save")
    expect(console.main).to_contain_text("badge")
    subject = admin.read(SUBJECT)
    assert (subject["metadata"], subject["valid_until"]) == ({"badge": card}, until)


def test_consent_is_recorded_and_withdrawn(console, admin):
    admin.enrol(1)
    console.open_subject("employee-1")
    console.press("Record consent")
    console.fill("Consent", "Form v2")
    console.press("Record", "Withdraw", "Withdraw consent")
    console.shows("no consent")
    assert admin.read(SUBJECT)["consent"]["statement"] == "Form v2"


def test_groups_cards_and_the_id_are_changed(console, admin):
    admin.enrol(1)
    admin.post(f"{G}/subjects", json={"id": "other", "cards": ["9"]})
    console.open_subject("employee-1")
    console.press("Edit")
    console.fill("Groups", "staff, night shift")
    console.fill("Cards", "77:30211, 009")
    console.press("Save")
    console.faults_beside("Cards", "belongs to 'other'")
    console.fill("Cards", "77:30211")
    console.press("Save", "Change id")
    console.fill("New id", "other")
    console.press("Change id")
    console.faults_beside("New id", "exists already")
    console.was_refused(409)
    console.fill("New id", "ana")
    console.press("Change id")
    console.is_at("ana")

    console.go("Identify")
    console.fill("Verify against", "5076483")
    console.choose("Which is a", "Card")
    console.choose_files(image(1, 4))
    console.shows("Match: ana")
    console.go("Subjects")
    console.choose("Group", "night shift")
    expect(console.rows).to_have_count(1)
    console.press("Find a card")
    console.fill("Card", "5076483")
    console.press("Find", "Withdraw", "Withdraw card")
    expect(console.main).not_to_contain_text("77:30211")
    assert admin.read(f"{G}/subjects/ana")["cards"] == []


def test_a_last_day_is_valid_to_its_end_and_a_past_erasure_leaves_the_page(console, admin):
    admin.post(f"{G}/subjects", json={"id": "employee-1"})
    console.open_subject("employee-1")
    console.press("Edit")
    console.fill("Valid from: day", "2041-01-01")
    console.fill("Valid until: day", "2040-01-31")
    console.press("Save")
    console.faults_beside("Valid from: day", "“Valid from” must be before “Valid until”.")
    console.was_refused(422)
    console.fill("Valid from: day", "")
    console.press("Save", "Edit")
    assert admin.read(SUBJECT)["valid_until"] == "2040-01-31T23:00:00Z"  # midnight in Berlin
    expect(console.field("Valid until: day")).to_have_value("2040-01-31")
    console.fill("Erase at: day", "2020-01-01")
    console.press("Save", "Erase for good")
    console.is_at("Erasures")
    assert admin.get(SUBJECT).status_code == 404


def test_markup_stays_text_on_every_page(signed_out, service, admin):
    console = signed_out
    path = f"{G}/subjects/{quote(MARKUP, safe='')}"
    admin.send_images(f"{path}/samples", image(1, 0))
    admin.patch(path, json={"name": MARKUP, "metadata": {MARKUP: MARKUP}})
    admin.put(f"{path}/consent", json={"statement": MARKUP})

    def is_text(where=console.main):
        expect(where).to_contain_text(MARKUP)
        expect(console.page.locator("marquee, img[src=x]")).to_have_count(0)

    console.sign_in(service.caller("admin", MARKUP))
    console.go("Identify")
    console.choose_files(image(1, 1))
    is_text()
    for title in ("Subjects", "Events", "Keys"):
        console.go(title)
        is_text()
    console.open_subject(MARKUP)
    console.press("Erase")
    is_text(console.dialog)
