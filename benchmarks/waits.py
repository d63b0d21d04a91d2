"""What else a user waits for: the first start, the command line and `evaluate`.

python benchmarks/waits.py starts
python benchmarks/waits.py evaluate FRAMES COUNT...     # on the first so many hands
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import COMMAND, serving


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


if __name__ == "__main__":
    {step.__name__: step for step in (starts, evaluate)}[sys.argv[1]](*sys.argv[2:])
