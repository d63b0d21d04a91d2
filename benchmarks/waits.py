"""What else a user waits for: the first start, the command line, `evaluate` and the console.

    python benchmarks/waits.py starts
    python benchmarks/waits.py evaluate FRAMES COUNT...     # on the first so many hands
    python benchmarks/waits.py console DATA_DIR...          # such as those that scale.py fills
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import COMMAND, serving
from playwright.sync_api import sync_playwright

PAGES = ("subjects", "events", "doors", "models", "galleries", "keys")
# Loaded when no request has been under way for 100 ms. Gives the end of the last one.
_WATCH = """
const plain = fetch; window.waiting = 0;
window.fetch = (...args) => {
  waiting++;
  return plain(...args).finally(() => { waiting--; window.ended = performance.now(); });
};
"""
_LOADED = "() => waiting === 0 && performance.now() - window.ended > 100 && ended"


def seconds(*words: str | Path) -> float:
    started = time.monotonic()
    subprocess.run(words, check=True, capture_output=True)
    return time.monotonic() - started


def starts() -> None:
    for words in ([sys.executable, "-c", ""], [COMMAND, "--version"], [COMMAND, "--help"]):
        print(words[1], f"{min(seconds(*words) for _ in range(3)):.2f} s")
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        for label in ("first start", "second start"):
            with serving() as server:
                print(label, f"{server.seconds_to_ready:.1f} s, {server.megabytes():.0f} MB")


def evaluate(frames: str, *counts: str) -> None:
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            for hand in sorted(Path(frames).iterdir())[: int(count)]:
                shutil.copytree(hand, Path(folder, hand.name))
            print(count, f"hands: {seconds(COMMAND, 'evaluate', folder):.1f} s")


def console(*folders: str) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for folder in folders:
            with serving(data_dir=folder) as server, browser.new_page() as page:
                address = str(server.client.base_url.join("/console"))
                page.add_init_script(_WATCH)
                page.goto(address)
                page.get_by_label("API key").fill(server.new_key("admin"))
                page.keyboard.press("Enter")
                page.get_by_role("navigation").wait_for()
                for name in PAGES:
                    page.goto("about:blank")
                    page.goto(f"{address}#/default/{name}")
                    page.get_by_role("navigation").wait_for()
                    while not (ended := page.evaluate(_LOADED)):
                        time.sleep(0.05)
                    print(folder, name, f"{ended:.0f} ms", flush=True)


if __name__ == "__main__":
    {step.__name__: step for step in (starts, evaluate, console)}[sys.argv[1]](*sys.argv[2:])
