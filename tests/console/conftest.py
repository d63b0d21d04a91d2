"""The fixtures import .browser themselves, so that the other tests run without Playwright."""

import shutil
import socket
import subprocess

import pytest

from tests.service import eventually, free_port

CADDYFILE = """{{
    admin off
}}
http://127.0.0.1:{port} {{
    bind 127.0.0.1
    handle_path /site/knuckles/* {{
        reverse_proxy {service}
    }}
    respond 404
}}
"""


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


@pytest.fixture
def proxied(browser, service, tmp_path):
    """Signed out, behind a proxy that serves only a sub-path."""
    from tests.console.browser import open_console

    caddy, port = shutil.which("caddy") or pytest.skip("needs Caddy"), free_port()
    (tmp_path / "Caddyfile").write_text(CADDYFILE.format(port=port, service=service.address))

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    words = [caddy, "run", "--config", "Caddyfile"]
    with subprocess.Popen(words, cwd=tmp_path, env={"HOME": str(tmp_path)}) as proxy:
        try:
            eventually(is_listening)
            with open_console(browser, f"http://127.0.0.1:{port}/site/knuckles") as console:
                yield console
        finally:
            proxy.kill()
