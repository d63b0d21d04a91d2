import re

import pytest

from tests.console.browser import expect, open_console
from tests.service import G, image

pytestmark = pytest.mark.browser

NIGHTS = {
    "group": "night",
    "days": ["mon", "tue", "wed", "thu", "fri"],
    "from": "22:00",
    "until": "06:00",
}


def test_a_door_is_set_up_asked_about_given_a_key_and_deleted(console, service, admin):
    admin.enrol(1)
    admin.patch(f"{G}/subjects/employee-1", json={"groups": ["night"]})
    console.go("Doors")
    console.press("New door")
    console.fill("Name", "back/yard")
    for label, text in {"Group": "night", "From": "22:00", "Until": "22:00"}.items():
        console.fill(label, text)
    console.field("Sat").uncheck()
    console.field("Sun").uncheck()
    console.choose("Time zone", "America/New_York")
    console.press("Create")
    console.shows("for the whole day, leave both out")
    console.was_refused(422)
    console.fill("Until", "06:00")
    console.press("Create")
    console.is_at("back/yard")
    assert admin.read(f"{G}/doors/back/yard")["rules"] == [NIGHTS]

    console.fill("Subject id", "employee-1")
    console.fill("When: day", "2040-01-07")  # a Saturday
    for time, answer in {"05:59": "Yes. The door admits the group night", "06:00": "No."}.items():
        console.fill("When: time", time)
        console.press("Check")
        console.shows(answer)

    console.press("Edit")
    console.choose("Who may pass", "all")
    console.field("Accept still pictures").check()
    console.press("Save", "New key", "Create")
    door = service.using(console.page.get_by_role("textbox", name="The new key").input_value())
    assert door.who(1) == "employee-1"
    console.press("Done", "Delete", "Delete door")
    console.shows("There is no door yet.")
    expect(console.rows).to_have_text([re.compile("night1 subjectno door")])


def test_a_new_door_cannot_replace_one_of_its_name(console, admin):
    admin.put(f"{G}/doors/front", json={"rules": []})
    console.go("Doors")
    console.press("New door")
    console.fill("Name", "front")
    console.choose("Who may pass", "all")
    console.press("Create")
    console.faults_beside("Name", "There is a door of this name already.")
    assert admin.read(f"{G}/doors/front")["rules"] == []


def test_a_lockout_counts_down_and_an_enroller_sees_why_and_unlocks(browser, start):
    service = start(verify_failures=1, verify_lockout_seconds=600)
    service.admin.enrol(1)
    service.admin.put(f"{G}/doors/front", json={"accept_stills": True})
    door = service.caller("door", "front")
    door.verify("employee-1", 2)
    with open_console(browser, service.address) as console:
        console.sign_in(door)
        console.fill("Verify against", "employee-1")
        console.choose_files(image(1, 4))
        timer = console.page.get_by_role("timer")
        expect(timer).to_contain_text("Try again in")
        expect(timer).not_to_have_text(timer.inner_text())
        console.was_refused(429)
        console.press("Sign out")

        console.sign_in(service.caller("enroller"))
        console.open_subject("employee-1")
        console.shows("Locked out after 1 failed attempt")
        console.shows("frontNo enrolled hand is alike enough.")
        console.press("Unlock")
        expect(console.main).not_to_contain_text("Locked out")
    assert door.verify("employee-1", 1).json()["decision"] == "match"
