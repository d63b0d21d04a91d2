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
    console.press("Previous")
    expect(console.rows).to_have_count(25)
    console.fill("Search", "employee-0")
    expect(console.rows).to_have_count(10)
    console.choose("Show", "Suspended")
    expect(console.rows).to_contain_text(["employee-03"])
    expect(console.rows).to_have_count(1)
    console.rows.get_by_role("link").click()
    console.is_at("employee-03")
    console.page.go_back()
    console.is_at("Subjects")
    expect(console.rows).to_have_count(1)
    console.fill("Search", "nobody")
    console.shows("No subject fits")


def test_a_subject_is_suspended_exported_and_loses_a_sample(console, admin):
    admin.enrol(1)
    console.open_subject("employee-1")
    expect(console.page.locator(".stored img")).to_have_count(2)
    console.press("Suspend")
    expect(console.button("Reinstate")).to_be_visible()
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
    console.shows("The metadata is not JSON")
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
    console.shows("consent withdrawn")
    assert admin.read(SUBJECT)["consent"]["statement"] == "Form v2"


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
