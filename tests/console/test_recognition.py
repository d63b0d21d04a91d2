import pytest

from knuckleid.recognition.synthetic import synthetic_hand
from tests.console.browser import expect
from tests.service import BLANK, G, image

pytestmark = pytest.mark.browser

DROP = """(zone, bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_newcomer_enrols_by_camera_identifies_trains_and_erases(
    console, service, admin, load_film
):
    service.start_worker()
    load_film(*(synthetic_hand(1, shot) for shot in range(3)))
    console.fill("Subject id", "employee-17")
    console.press("Start camera")
    expect(console.page.locator(".stage polygon")).to_have_count(4)
    console.press("Take 3 pictures")
    expect(console.page.locator(".tray li")).to_have_count(3)
    console.press("Enrol")
    console.shows("samples for employee-17")
    console.was_refused(404)  # the check that the id is new

    load_film(synthetic_hand(1, 7))
    console.go("Identify")
    console.press("Identify")
    console.shows("Match: employee-17")
    console.shows("against a threshold of")
    expect(console.page.locator(".crop img")).to_have_count(4)
    assert console.page.locator(".crop rect").count() > 20
    console.choose_files(synthetic_hand(2))
    console.shows("No enrolled knuckle is alike enough.")

    admin.enrol_all(range(4))
    console.go("Models")
    assert console.camera_states() == ["ended", "ended"]
    console.press("Train now")
    expect(console.page.get_by_role("progressbar")).to_be_visible()
    console.shows("succeeded", timeout=120_000)
    expect(console.button("View")).to_have_count(2)  # whether or not the new model took over
    models = admin.items(f"{G}/models")
    trained = models[0]
    console.button("View").first.click()
    expect(console.page.get_by_role("img", name="Convergence curve")).to_be_visible()
    expect(console.page.locator(".mask .kept")).to_have_count(trained["features_selected"])
    for family in ("Eigen", "Fisher"):
        expect(console.page.get_by_alt_text(f"{family} 1")).not_to_have_js_property(
            "naturalWidth", 0
        )
    (idle,) = (model["id"] for model in models if not model["active"])
    console.press("Roll back", "Make it active")
    console.shows(f"Model {idle} active")
    assert admin.read(f"{G}/models/active")["id"] == idle

    console.open_subject("employee-17")
    samples = admin.read(f"{G}/subjects/employee-17")["samples"]
    expect(console.page.locator(".stored img")).to_have_count(samples)
    console.press("Erase", "Erase for good")
    console.is_at("Erasures")
    expect(console.rows).to_have_count(1)
    assert admin.get(f"{G}/subjects/employee-17").status_code == 404


def test_files_are_judged_one_by_one_and_the_usable_are_enrolled(console, admin):
    console.choose_files(image(1, 0), BLANK, b"no image")
    console.page.locator(".dropzone").evaluate(DROP, list(image(1, 1)))
    tiles = console.page.locator(".tray li")
    expect(tiles).to_contain_text(["1 knuckle", "The picture is empty", "Left out", "1 knuckle"])
    console.fill("Subject id", "employee-1")
    console.fill("Name", "Employee 1")
    console.press("Enrol")
    console.shows("Enrolled 2 samples")
    console.was_refused(422, 404)
    assert admin.read(f"{G}/subjects/employee-1")["name"] == "Employee 1"


def test_a_taken_id_is_confirmed_and_a_taken_knuckle_is_named(console, admin):
    admin.enrol_all([1, 2])
    console.choose_files(image(1, 2), image(2, 2))
    console.fill("Subject id", "a/b")
    console.press("Enrol")
    console.shows("An id cannot")
    console.fill("Subject id", "employee-1")
    console.press("Enrol", "Cancel")
    assert admin.read(f"{G}/subjects/employee-1")["samples"] == 2
    console.press("Enrol", "Add samples")
    expect(console.page.locator(".tray li").last).to_contain_text("Left out")
    console.press("Enrol", "Add samples")
    console.shows("Enrolled 1 sample for")
    console.was_refused(409)


def test_a_gallery_that_requires_consent_asks_for_it(signed_out, admin):
    console = signed_out
    admin.patch(G, json={"require_consent": True})
    console.sign_in(admin)
    console.fill("Consent", "Form v2")
    console.choose_files(image(1, 0))
    console.fill("Subject id", "employee-1")
    console.press("Enrol")
    console.shows("Enrolled 1 sample")
    console.was_refused(404)
    assert admin.read(f"{G}/subjects/employee-1")["consent"]["statement"] == "Form v2"


def test_a_queued_training_can_be_cancelled(console):
    console.go("Models")
    console.press("Train now", "Cancel", "Stop training")
    console.shows("Cancelled on request.")
    expect(console.page.get_by_role("progressbar")).to_be_hidden()
