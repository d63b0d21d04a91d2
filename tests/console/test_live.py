import pytest

from knuckleid.recognition.synthetic import synthetic_hand
from tests.console.browser import expect
from tests.console.person import Person
from tests.service import G

pytestmark = pytest.mark.browser


def test_a_person_enrols_and_is_identified_live_behind_a_proxy(proxied, admin, monkeypatch):
    console, person = proxied, Person(proxied.page, monkeypatch)
    console.sign_in(admin)
    person.arrive(1)
    console.press("Start camera", "Enrol live")
    console.faults_beside("Subject id", "Fill this in.")
    console.fill("Subject id", "ana")
    console.fill("Name", "Ana")
    console.fill("Consent", "Form v2")
    console.press("Enrol live")
    console.shows("hand of Ana (ana).", timeout=40_000)
    expect(console.field("Subject id")).to_have_value("")
    console.was_refused(404)
    assert admin.read(f"{G}/subjects/ana")["consent"]["statement"] == "Form v2"

    console.go("Identify")
    console.press("Identify")
    expect(console.page.locator(".notice:has(.verdict)")).to_contain_text(
        "Match: Ana (ana)live hand", timeout=40_000
    )
    console.go("Events")
    expect(console.rows.first).to_contain_text("identify · live hand")


def test_a_print_is_refused_and_a_try_can_be_cancelled(signed_out, admin, monkeypatch):
    console, person = signed_out, Person(signed_out.page, monkeypatch)
    admin.send_images(f"{G}/subjects/ana/samples", synthetic_hand(1))
    console.sign_in(admin)
    console.go("Identify")
    console.press("Start camera", "Identify")
    console.shows("No hand")
    console.press("Cancel")
    console.shows("The decision will appear here.")
    person.arrive(1, is_print=True)
    console.press("Identify")
    console.shows("did not move as it was asked to", timeout=40_000)


def test_an_admin_exempts_a_subject(console, admin):
    admin.post(f"{G}/subjects", json={"id": "ana"})
    console.open_subject("ana")
    console.press("Edit")
    console.field("Need not move").check()
    console.press("Save")
    console.shows("exempt, with a card")
    assert admin.read(f"{G}/subjects/ana")["liveness_exempt"]
