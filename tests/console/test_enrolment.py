import io

import pytest
from PIL import Image

from knuckleid.recognition.synthetic import synthetic_hand
from tests.console.browser import PHONE, UNANSWERED, expect
from tests.service import BLANK, G, image

pytestmark = pytest.mark.browser


def tiles(console):
    return console.page.locator(".tray li")


def enrol(console, subject_id, *images):
    console.choose_files(*images)
    console.fill("Subject id", subject_id)
    console.press("Enrol")


def test_files_are_judged_one_by_one_and_the_advice_outlasts_the_enrolment(console, admin):
    tiff = io.BytesIO()
    Image.open(io.BytesIO(image(1, 0))).save(tiff, "TIFF")
    console.page.set_viewport_size(PHONE)
    console.choose_files(tiff.getvalue(), b"no image")
    console.drop(".tray", image(1, 1))
    expect(tiles(console).last).to_be_in_viewport()
    expect(tiles(console)).to_contain_text(["1 knuckle", "Left out", "1 knuckle"])
    expect(tiles(console).first).to_contain_text("This browser cannot show the file.")
    with console.slow("/inspect"):
        enrol(console, "employee-1", BLANK)
    console.shows("0.png was left out. The picture is empty")
    console.was_refused(422, 404)
    assert admin.read(f"{G}/subjects/employee-1")["samples"] == 2


def test_name_and_consent_go_with_the_hand_or_nothing_is_stored(console, admin):
    admin.patch(G, json={"require_consent": True})
    console.fill("Name", "Ana\tSilva")
    enrol(console, "ana", image(1, 0))
    console.faults_beside("Name", "Keep to one line")
    console.fill("Name", "Ana Silva")
    console.press("Enrol")
    console.faults_beside("Consent", "consent")
    assert admin.items(f"{G}/subjects") == []
    console.fill("Consent", "Form v2")
    console.press("Enrol")
    console.shows("of Ana Silva (ana)")
    console.was_refused(404, 422)
    assert admin.read(f"{G}/subjects/ana")["consent"]["statement"] == "Form v2"


def test_each_person_starts_from_an_empty_form(console, admin):
    admin.enrol(1)
    console.open_subject("employee-1")
    console.follow("Add pictures", "Enrol")
    console.choose_files(image(1, 2))
    console.press("Enrol")
    console.shows("of employee-1")
    expect(console.field("Subject id")).to_have_value("")
    assert "employee-1" not in console.page.url

    enrol(console, "employee-1", image(2, 0))
    console.shows("Is this employee-1?")
    console.press("Use another id")
    console.faults_beside("Subject id", "Give an id that nobody has.")
    expect(tiles(console)).to_have_count(1)
    console.press("Enrol", "Cancel")
    expect(tiles(console)).to_have_count(0)
    expect(console.field("Subject id")).to_have_value("")
    assert admin.read(f"{G}/subjects/employee-1")["samples"] == 3


def test_a_picture_of_somebody_else_is_named(console, admin):
    admin.enrol_all([1, 2])
    enrol(console, "a/b", image(1, 2), image(2, 2))
    console.faults_beside("Subject id", "Leave out slashes")
    console.fill("Subject id", "employee-1")
    console.press("Enrol", "It is the same person")
    expect(tiles(console).last).to_contain_text("Left out")
    console.press("Enrol", "It is the same person")
    console.shows("1.png was left out.")
    console.was_refused(409)


def test_a_subjects_page_shows_their_hands_and_one_is_replaced_only_on_purpose(console, admin):
    samples = f"{G}/subjects/ana/samples"
    side = admin.send_images(samples, synthetic_hand(1)).json()["samples"][0]["hand"]
    console.open_subject("ana")
    hands = console.page.locator(".hands figure")
    expect(hands.filter(has_text="4 fingers")).to_contain_text(f"{side.title()} hand")
    expect(hands.filter(has_text="Not enrolled")).to_have_count(1)
    console.follow("Replace", "Enrol")
    console.field("Replace the enrolled hand").uncheck()
    console.choose_files(synthetic_hand(2))
    console.press("Enrol")
    expect(tiles(console)).to_contain_text("Left out")
    console.was_refused(409)
    console.press("Remove")
    console.field("Replace the enrolled hand").check()
    console.choose_files(synthetic_hand(2))
    console.press("Enrol")
    console.shows(f"Enrolled the {side} hand of ana.")
    assert admin.send_images(f"{G}/identify", synthetic_hand(2, 1)).json()["subject_id"] == "ana"
    assert len(admin.items(samples)) == 4


def test_nothing_can_be_added_unnoticed_while_an_enrolment_is_saved(console):
    with console.slow("/samples") as sent:
        enrol(console, "employee-1", image(1, 0))
        sent()
        expect(console.field("Name")).to_be_disabled()
        console.choose_files(image(2, 0))
        console.shows("These pictures were not added")
    console.shows("of employee-1")
    expect(tiles(console)).to_have_count(0)
    console.was_refused(404)


def test_a_picture_that_is_chosen_offline_is_checked_later(console):
    console.is_at("Enrol")
    console.page.context.set_offline(True)
    console.choose_files(image(1, 0))
    expect(tiles(console)).to_contain_text("Not checked yet.")
    console.page.context.set_offline(False)
    expect(tiles(console)).to_contain_text("1 knuckle")
    console.was_refused(UNANSWERED)
