"""The console in Chromium, watched for anything that a clean page would not do."""

import re
import shutil
from contextlib import contextmanager

import pytest

from tests.service import eventually

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)

LAN_HOST = "door.test"  # leads to the test's own service, but is not localhost to the browser
FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1",
)
# Keeps every stream in reach, so that a test can see whether it was stopped.
WATCH_CAMERA = """
window.tracks = [];
const open = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
if (open) navigator.mediaDevices.getUserMedia = async (wanted) => {
  const stream = await open(wanted);
  tracks.push(...stream.getTracks());
  return stream;
};
"""


@contextmanager
def chromium(*flags):
    path = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=[*FLAGS, *flags])


class Console:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.faults, self.refusals, self.requests = [], [], []
        self.main, self.dialog = page.locator("main"), page.locator("dialog").last
        self.rows = page.locator("tbody tr")
        page.add_init_script(WATCH_CAMERA)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_message)  # where CSP violations are reported too
        page.on("request", self._note_request)

    def _note_message(self, message):
        if refusal := re.match(r"Failed to load resource: .* status of (4\d\d)", message.text):
            self.refusals.append(int(refusal[1]))
        elif message.type == "error":
            self.faults.append(message.text)

    def _note_request(self, request):
        self.requests.append(request.url)
        if not request.url.removeprefix("blob:").startswith((f"{self.address}/", "data:")):
            self.faults.append(f"a request to {request.url}")

    def sign_in(self, caller):
        self.page.goto(f"{self.address}/console")
        self.page.get_by_label("API key").fill(caller.key)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("navigation")).to_be_visible()

    def go(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()
        self.is_at(title)

    def open_subject(self, subject_id):
        self.go("Subjects")
        self.main.get_by_role("link", name=subject_id, exact=True).click()
        self.is_at(subject_id)

    def is_at(self, title):
        expect(self.page.locator("h1")).to_have_text(title)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).last.click()  # the last is a dialog's, if one is open

    def fill(self, label, text):
        self.page.get_by_label(label).last.fill(text)

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(option)

    def choose_files(self, *images):
        files = [
            {"name": f"{number}.png", "mimeType": "image/png", "buffer": image}
            for number, image in enumerate(images)
        ]
        self.page.locator("input[type=file]").set_input_files(files)

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_text()

    def shows(self, text, **options):
        expect(self.page.locator("body")).to_contain_text(text, **options)

    def camera_states(self):
        return self.page.evaluate("tracks.map((track) => track.readyState)")

    def was_refused(self, *statuses):
        """Chromium logs each 4xx as an error. Any that a test does not claim here fails it."""
        eventually(lambda: self.page.wait_for_timeout(10) or len(self.refusals) >= len(statuses))
        assert self.refusals == list(statuses)
        self.refusals.clear()


@contextmanager
def open_console(browser, address, **options):
    with browser.new_context(**options) as context:
        console = Console(context.new_page(), address)
        yield console
        unexpected = console.faults + console.refusals
        assert not unexpected, unexpected
