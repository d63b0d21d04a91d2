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
UNANSWERED = 0  # in place of a status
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
DROP = """(target, bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
PHONE = {"width": 320, "height": 640}


def launch(driver, *flags):
    path = shutil.which("chromium") or pytest.skip("Chromium is not on PATH")
    return driver.chromium.launch(executable_path=path, args=[*FLAGS, *flags])


class Console:
    def __init__(self, page, address):
        self.page, self.address = page, address
        self.faults, self.requests = [], []
        self.refusals, self.claimed = set(), set()
        self.main, self.dialog = page.locator("main"), page.locator("dialog").last
        self.rows = page.locator("tbody tr")
        page.add_init_script(WATCH_CAMERA)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note_message)  # where CSP violations are reported too
        page.on("request", self._note_request)
        page.on("websocket", lambda socket: self.requests.append(socket.url))

    def _note_message(self, message):
        if refusal := re.match(r"Failed to load resource: (.* status of (\d+))?", message.text):
            self.refusals.add(int(refusal[2] or UNANSWERED))
        elif message.type == "error":
            self.faults.append(message.text)

    def _note_request(self, request):
        self.requests.append(request.url)
        if not request.url.startswith((f"{self.address}/", "blob:", "data:")):
            self.faults.append(f"a request to {request.url}")

    def sign_in(self, caller):
        self.page.goto(f"{self.address}/console")
        self.page.get_by_label("API key").fill(caller.key)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("navigation")).to_be_visible()

    def go(self, title):
        self.page.get_by_role("navigation").get_by_role("link", name=title).click()
        self.is_at(title)

    def follow(self, name, title=None):
        self.main.get_by_role("link", name=name, exact=True).first.click()
        self.is_at(title or name)

    def open_subject(self, subject_id, name=None):
        self.go("Subjects")
        self.follow(subject_id, name)

    def is_at(self, title):
        expect(self.page.locator("h1")).to_have_text(title)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).last.click()  # the last is a dialog's, if one is open

    def fill(self, label, text):
        self.field(label).fill(text)

    def field(self, label):
        return self._labelled(label).last

    def _labelled(self, label):
        return self.page.get_by_label(re.compile(re.escape(label)))  # a pattern minds the case

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).last.select_option(option)

    def choose_files(self, *contents, ending="png"):
        files = [
            {"name": f"{number}.{ending}", "mimeType": "", "buffer": content}
            for number, content in enumerate(contents)
        ]
        self.page.locator("input[type=file]").first.set_input_files(files)

    def drop(self, selector, image):
        self.page.locator(selector).evaluate(DROP, list(image))

    def return_to_tab(self):
        """Which reads the page's data again, without the wait for the next round."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    @contextmanager
    def slow(self, ending, method="POST"):
        """Such requests reach the service only when the block ends. Yields a wait for one."""
        held = []

        def hold(route):
            held.append(route) if route.request.method == method else route.fallback()

        pattern = re.compile(rf"{ending}(\?|$)")
        self.page.route(pattern, hold)
        self._await_interception()
        yield lambda: self.until(lambda: held)
        method = None
        for route in held:
            route.fallback()

    def _await_interception(self):
        """It begins a moment after `route` returns, and a key press can overtake it."""
        probe = f"{self.address}/healthz?intercepted"
        self.page.route(lambda url: url == probe, lambda route: route.fulfill(status=202))
        asking = "async (url) => (await fetch(url, { cache: 'no-store' })).status"
        self.until(lambda: self.page.evaluate(asking, probe) == 202)

    def until(self, condition):
        """Playwright hears of the page only while it is called."""
        return eventually(lambda: self.page.wait_for_timeout(1) or condition())

    def faults_beside(self, label, advice):
        field = self.page.locator(".field", has=self._labelled(label)).last
        expect(field.locator(".fault")).to_contain_text(advice)

    def download(self, name):
        with self.page.expect_download() as started:
            self.press(name)
        return started.value.path().read_text()

    def shows(self, text, **options):
        expect(self.page.locator("body")).to_contain_text(text, **options)

    def camera_states(self):
        return self.page.evaluate("tracks.map((track) => track.readyState)")

    def was_refused(self, *statuses):
        """Chromium logs each failed request. A status that a test does not claim here fails it."""
        self.until(lambda: self.refusals >= set(statuses))
        self.claimed.update(statuses)


@contextmanager
def open_console(browser, address, **options):
    with browser.new_context(**options) as context:
        console = Console(context.new_page(), address)
        yield console
        unexpected = [*console.faults, *console.refusals - console.claimed]
        assert not unexpected, unexpected
