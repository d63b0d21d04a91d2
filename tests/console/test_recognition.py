import threading

import pytest

from knuckleid.recognition.synthetic import synthetic_hand
from knuckleid.services.background.worker import working
from knuckleid.services.models.schedule import queue_due_trainings
from tests.console.browser import expect
from tests.service import G, image

pytestmark = pytest.mark.browser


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
    console.shows("of employee-17")
    console.was_refused(404)  # the check that the id is new

    load_film(synthetic_hand(1, 7))
    console.go("Identify")
    console.press("Try one picture")
    console.shows("Match: employee-17")
    console.shows("against a threshold of")
    expect(console.page.locator(".crop img")).to_have_count(4)
    assert console.page.locator(".crop rect").count() > 20
    console.choose_files(synthetic_hand(2))
    console.shows("No enrolled hand is alike enough.")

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
    (other,) = (model["id"] for model in models if model["active"])
    admin.post(f"{G}/models/{other}/activate")
    console.return_to_tab()
    expect(console.page.locator("td:has(.badge:text('active'))")).to_contain_text(str(other))

    console.open_subject("employee-17")
    console.main.get_by_text("Samples").click()
    samples = admin.read(f"{G}/subjects/employee-17")["samples"]
    expect(console.page.locator(".stored img")).to_have_count(samples)
    console.press("Erase", "Erase for good")
    console.is_at("Erasures")
    expect(console.rows).to_have_count(1)
    assert admin.get(f"{G}/subjects/employee-17").status_code == 404


def test_the_last_match_goes_as_soon_as_the_next_try_begins(console, admin):
    admin.enrol(1)
    admin.patch(f"{G}/subjects/employee-1", json={"name": "Ana"})
    console.go("Identify")
    console.choose_files(image(1, 4))
    console.shows("Match: Ana (employee-1)")
    expect(console.page.locator(".notice.good time")).to_be_visible()
    with console.slow("/identify") as sent:
        console.choose_files(image(2, 4))
        sent()
        expect(console.main).not_to_contain_text("Match")
    console.shows("No match")


def test_cancelling_a_training_says_that_it_stalls_an_erasure(console, service, admin):
    admin.enrol_all(range(4))
    with working(service.installation, threading.Event()):
        admin.post(f"{G}/models/{admin.train()['model_id']}/activate").raise_for_status()
    admin.delete(f"{G}/subjects/employee-0")
    queue_due_trainings(service.installation)
    console.go("Models")
    console.press("Cancel")
    console.shows("This stalls 1 erasure")
    console.press("Stop training")
    console.shows("Cancelled on request.")
    expect(console.page.get_by_role("progressbar")).to_be_hidden()
    console.go("Subjects")
    console.follow("Erasures")
    console.shows("Stalled")
