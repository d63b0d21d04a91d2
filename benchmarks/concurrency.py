"""The throughput of two concurrent clients against that of one, with default settings.

    python benchmarks/concurrency.py ../shared/data/polyu

Each client is a process with one lasting connection, as a door is. One and two clients are timed
in turns, so that they share the machine's ups and downs. Last, a training has to finish while
two clients keep the service busy.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import httpx
from harness import Server, images_by_subject, serving

ROUNDS, SECONDS = 7, 1.5
ENROLLED = 6


def identify_for_a_while(url: str, headers: dict[str, str], probes: list[bytes]) -> list[float]:
    """The milliseconds of each."""
    times: list[float] = []
    with httpx.Client(base_url=url, headers=headers, trust_env=False) as client:
        images, end = cycle(probes), time.monotonic() + SECONDS
        while time.monotonic() < end:
            reply = client.post("/identify", files={"image": next(images)}).raise_for_status()
            times.append(reply.elapsed.total_seconds() * 1000)
    return times


def seconds_to_train(server: Server, meanwhile: Callable[[], object]) -> float:
    started = time.monotonic()
    for _ in server.training():
        meanwhile()
    return time.monotonic() - started


def main(folder: Path) -> None:
    subjects = images_by_subject(folder)
    probes = [images[-1] for images in subjects.values()]
    with serving() as server, ProcessPoolExecutor(2) as pool:
        for subject, images in subjects.items():
            server.enrol(subject, images[:ENROLLED])
        training_alone = seconds_to_train(server, lambda: time.sleep(0.2))
        target = str(server.client.base_url), dict(server.client.headers)

        def run(clients: int) -> list[float]:
            shares = [probes[first::clients] for first in range(clients)]
            calls = [pool.submit(identify_for_a_while, *target, share) for share in shares]
            return [ms for call in calls for ms in call.result()]

        run(2)
        rounds = [(run(1), run(2)) for _ in range(ROUNDS)]
        figures = {
            "one_client_ms": statistics.median(ms for one, _ in rounds for ms in one),
            "one_client_a_second": statistics.median(len(one) for one, _ in rounds) / SECONDS,
            "two_clients_ratio": statistics.median(len(two) / len(one) for one, two in rounds),
            "megabytes": server.megabytes(),
            "training_alone_s": training_alone,
            "training_under_two_clients_s": seconds_to_train(server, lambda: run(2)),
        }
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
