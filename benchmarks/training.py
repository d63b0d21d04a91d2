"""The time and memory of a training of hands, beside those of another installation.

    python benchmarks/training.py ../shared/data/{dorsal,hands,revisits} --beside OLD/bin/knuckleid

Each subject's first two photos are enrolled. A training is timed from its request until its model
serves, at the server's own priority. Processor time is the trainer's, which a busy machine hardly
changes. Memory is the peak of all the service's processes together.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import COMMAND, images_by_subject, serving

PHOTOS = 2


def measure(command: Path, hands: list[list[bytes]]) -> dict[str, float]:
    with serving(command, training_niceness=0) as server:
        enrolled = 0
        for number, photos in enumerate(hands):
            for photo in photos:
                reply = server.client.post(f"/subjects/{number}/samples", files={"image": photo})
                enrolled += reply.is_success
        peak = before = server.megabytes()
        others, started, busy = server.process.children(recursive=True), time.monotonic(), 0.0
        for _ in server.training():
            peak = max(peak, server.megabytes())
            for trainer in set(server.process.children(recursive=True)) - set(others):
                with suppress(psutil.NoSuchProcess):
                    busy = max(busy, sum(trainer.cpu_times()[:2]))
            time.sleep(0.1)
        seconds = time.monotonic() - started
    figures = {"s": seconds, "processor s": busy, "peak MB": peak, "added MB": peak - before}
    print(command, f"{enrolled} photos", *(f"{v:.1f} {k}" for k, v in figures.items()), sep=", ")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--beside", type=Path, help="another installation's knuckleid command")
    arguments = parser.parse_args()
    hands = [each[:PHOTOS] for data in arguments.data for each in images_by_subject(data).values()]
    ours = measure(COMMAND, hands)
    if arguments.beside:
        theirs = measure(arguments.beside, hands)
        print("Ratios", *(f"{ours[name] / theirs[name]:.2f} in {name}" for name in ours), sep=", ")


if __name__ == "__main__":
    main()
