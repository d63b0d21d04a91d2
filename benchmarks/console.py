"""The console's pages in Chromium, with a small gallery and a large one.

    python benchmarks/console.py 100 100000

One synthetic sample is stored that many times, each as a subject of its own. A figure is the
milliseconds from opening a page until its content is there, the least of five tries.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from backup import fill
from harness import serving
from playwright.sync_api import sync_playwright

TRIES = 5
FLAGS = ("--disable-background-networking", "--disable-component-update", "--disable-sync")
# Each page, and an element that shows that its data has arrived.
PAGES = {
    "enrol": "form",
    "subjects": "tbody tr",
    "subjects?search=nobody": ".empty",  # the worst search: it reads every subject
    "subjects?standing=expired": ".empty",  # the worst filter: it judges every subject
    "subject?id=employee-50": ".hands",
    "doors": ".card + .card .empty",
    "events": "tbody tr",
    "models": "tbody tr",
    "galleries": "tbody tr",
}
OPEN = """([page, content]) => new Promise((resolve) => {
  const began = performance.now();
  document.querySelector("main").replaceChildren();
  new MutationObserver((_, observer) => {
    if (!document.querySelector(`main ${content}`)) return;
    observer.disconnect();
    resolve(performance.now() - began);
  }).observe(document.body, { childList: true, subtree: true });
  location.hash = `/default/${page}`;
})"""


def measure(folder: Path, size: int) -> dict[str, int]:
    fill(folder, size)
    with serving(data_dir=folder, log_requests=False) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page()
        page.goto(str(server.client.base_url.join("/console#/default/identify")))
        page.get_by_label("API key").fill(server.client.headers["authorization"].split()[1])
        page.keyboard.press("Enter")
        page.get_by_role("navigation").wait_for()
        tries = [
            {each[0]: page.evaluate(OPEN, each) for each in PAGES.items()} for _ in range(TRIES)
        ]
    return {name: round(min(times[name] for times in tries)) for name in PAGES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            print(json.dumps({"samples": size} | measure(Path(folder), size)), flush=True)


if __name__ == "__main__":
    main()
