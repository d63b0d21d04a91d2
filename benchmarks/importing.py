"""`knuckleid import` against sending the same folder one request at a time.

    python benchmarks/importing.py [FOLDER] [--rounds N] [--jobs N]

Each way fills an empty gallery of its own `knuckleid serve`, with training off. The import is the
whole command, its start included. Without FOLDER the images are synthetic.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import COMMAND, serving

from knuckleid import Client
from knuckleid.folders import read_layout
from knuckleid.recognition.synthetic import synthetic_image
from knuckleid.schemas import MAX_IMAGES

SUBJECTS, SHOTS = 100, 6


def write_synthetic(folder: Path) -> Path:
    for finger in range(SUBJECTS):
        for shot in range(SHOTS):
            (folder / f"employee-{finger}_{shot}.png").write_bytes(synthetic_image(finger, shot))
    return folder


def in_turn(folder: Path, size: int, url: str, key: str) -> None:
    with Client(url, key) as client:
        for subject, images in read_layout(folder)[0].items():
            for start in range(0, len(images), size):
                client.enrol(subject, [folder / image for image in images[start : start + size]])


def with_import(folder: Path, options: list[str], url: str, key: str) -> None:
    variables = {"KNUCKLEID_URL": url, "KNUCKLEID_API_KEY": key, "KNUCKLEID_GALLERY": "default"}
    with tempfile.NamedTemporaryFile() as journal:
        words = [COMMAND, "import", folder, "--journal", journal.name, *options]
        subprocess.run(words, env=os.environ | variables, check=True, stdout=subprocess.DEVNULL)


def measure(way: Callable[[str, str], None]) -> tuple[float, int]:
    """The seconds that it took, and the samples that it stored."""
    with serving(log_requests=False) as server:
        url = str(server.client.base_url.copy_with(path="/"))
        key = server.client.headers["Authorization"].removeprefix("Bearer ")
        start = time.perf_counter()
        way(url, key)
        seconds = time.perf_counter() - start
        with Client(url, key) as client:
            return seconds, client.read_gallery().samples


def compare(folder: Path, rounds: int, options: list[str]) -> dict[str, float]:
    ways = {
        "import": partial(with_import, folder, options),
        "a_subject_a_request": partial(in_turn, folder, MAX_IMAGES),
        "an_image_a_request": partial(in_turn, folder, 1),
    }
    runs = [(name, *measure(way)) for _ in range(rounds) for name, way in ways.items()]
    (samples,) = {stored for _, _, stored in runs}  # each way must have stored the same
    best = {name: min(seconds for way, seconds, _ in runs if way == name) for name in ways}
    figures = {f"{name}_seconds": round(seconds, 1) for name, seconds in best.items()}
    importing = best.pop("import")
    ratios = {f"times_faster_than_{name}": round(it / importing, 2) for name, it in best.items()}
    return {"samples": samples} | figures | ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--rounds", type=int, default=1, help="the best of them counts")
    parser.add_argument("--jobs", help="passed on to the import")
    arguments = parser.parse_args()
    options = ["--jobs", arguments.jobs] if arguments.jobs else []
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or write_synthetic(Path(scratch))
        print(json.dumps(compare(folder, arguments.rounds, options)))


if __name__ == "__main__":
    main()
