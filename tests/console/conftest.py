"""The fixtures import .browser themselves, so that the other tests run without Playwright."""

import pytest


@pytest.fixture(scope="package")
def film(tmp_path_factory):
    """What the fake camera shows, from when it is next started: JPEG files, one after another."""
    return tmp_path_factory.mktemp("camera") / "film.mjpeg"


@pytest.fixture
def load_film(film):
    """Swaps the file whole. Chromium maps it into memory, so a rewrite kills a running camera."""

    def load(*frames):
        draft = film.with_suffix(".draft")
        draft.write_bytes(b"".join(frames))
        draft.replace(film)

    return load


@pytest.fixture(scope="package")
def driver():
    """Not for the session: while it runs, no other test could start an event loop."""
    from tests.console.browser import playwright

    with playwright.sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="package")
def browser(driver, film):
    from tests.console.browser import launch

    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with launch(driver, *camera) as browser:
        yield browser


@pytest.fixture
def signed_out(browser, service):
    from tests.console.browser import open_console

    with open_console(
        browser, service.address, permissions=["camera"], timezone_id="Europe/Berlin"
    ) as console:
        yield console


@pytest.fixture
def console(signed_out, admin):
    signed_out.sign_in(admin)
    return signed_out
