"""The time and memory of a training of hands, beside those of another installation.

    python benchmarks/training.py ../shared/data/{dorsal,hands,revisits} --beside OLD/bin/knuckleid

Each subject's first two photos are enrolled. A training is timed from its request until its model
serves. Memory is the peak of all the service's processes together.
"""

import argparse
import time
from pathlib import Path

from harness import COMMAND, images_by_subject, serving

PHOTOS = 2


def measure(command: Path, hands: list[list[bytes]]) -> tuple[float, float, float]:
    with serving(command) as server:
        enrolled = 0
        for number, photos in enumerate(hands):
            for photo in photos:
                reply = server.client.post(f"/subjects/{number}/samples", files={"image": photo})
                enrolled += reply.is_success
        peak = before = server.megabytes()
        started = time.monotonic()
        for _ in server.training():
            peak = max(peak, server.megabytes())
            time.sleep(0.05)
        seconds = time.monotonic() - started
    print(f"{command}: {enrolled} photos, {seconds:.1f} s, from {before:.0f} MB to {peak:.0f} MB")
    return seconds, peak, peak - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--beside", type=Path, help="another installation's knuckleid command")
    arguments = parser.parse_args()
    hands = [each[:PHOTOS] for data in arguments.data for each in images_by_subject(data).values()]
    ours = measure(COMMAND, hands)
    if arguments.beside:
        theirs = measure(arguments.beside, hands)
        for name, one, other in zip(("time", "peak", "added memory"), ours, theirs, strict=True):
            print(f"{name}: {one / other:.2f} of the other's")


if __name__ == "__main__":
    main()
