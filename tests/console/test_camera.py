import time

import pytest

from tests.console.browser import LAN_HOST, PHONE, expect, launch, open_console
from tests.service import G

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser(driver):
    """Two cameras, which show Chromium's test card."""
    with launch(driver, "--use-fake-device-for-media-stream=device-count=2") as browser:
        yield browser


def inspections(console):
    return sum(url.endswith("/inspect") for url in console.requests)


def test_an_unusable_view_gets_advice_at_a_modest_rate_and_is_never_taken(console, admin):
    console.go("Identify")
    began = time.monotonic()
    console.press("Start camera", "Try one picture")
    expect(console.page.locator(".advice.warn")).to_be_visible()
    console.page.wait_for_timeout(1500)
    assert 1 <= inspections(console) <= 1 + 3 * (time.monotonic() - began)
    assert admin.items(f"{G}/events", operation="identify") == []

    console.go("Subjects")
    sent = inspections(console)
    console.page.wait_for_timeout(1000)
    assert (inspections(console), console.camera_states()) == (sent, ["ended"])


def test_another_camera_replaces_the_first_and_signing_out_stops_it(console):
    console.press("Start camera")
    console.choose("Camera", "fake_device_1")
    console.page.wait_for_function("() => tracks.length === 2")
    assert console.camera_states() == ["ended", "live"]
    assert console.page.evaluate("tracks[1].label") == "fake_device_1"
    console.press("Sign out")
    assert console.camera_states() == ["ended", "ended"]


def test_a_double_click_does_not_cancel_the_pictures_that_it_asks_for(console):
    console.press("Start camera")
    console.button("Take 3 pictures").dblclick()
    console.press("Waiting for 3 clear pictures… Cancel")
    expect(console.button("Take 3 pictures")).to_be_focused()


def test_advice_goes_when_the_service_hangs(console):
    console.page.set_viewport_size(PHONE)
    console.press("Start camera")
    expect(console.button("Stop camera")).to_be_visible()
    console.button("Start over").scroll_into_view_if_needed()  # the camera is then out of view
    advice = console.page.locator(".advice")
    expect(advice).to_contain_class("warn")
    with console.slow("/inspect"):
        expect(advice).to_have_text("Waiting for the service…")
        expect(console.page.locator(".outlines")).to_have_count(0)
    expect(console.page.locator(".outlines")).to_have_count(1)


def test_a_refused_camera_is_explained(browser, service, admin):
    with open_console(browser, service.address, permissions=[]) as console:
        console.sign_in(admin)
        console.press("Start camera")
        console.shows("was not allowed to use the camera")


def test_plain_http_on_a_network_is_explained(browser, service, admin):
    with open_console(browser, service.address.replace("127.0.0.1", LAN_HOST)) as console:
        console.sign_in(admin)
        console.shows("not on localhost or HTTPS")
        expect(console.button("Start camera")).to_have_count(0)
        expect(console.button("Choose files")).to_be_visible()
