"""What a frame of a live presentation costs a real `knuckleid serve`, with ten doors at once.

    python benchmarks/sockets.py

Each door sends ten frames a second: first of an empty scene, then of a synthetic hand that is held
still, so that it is tracked until its challenge fails. The server's processor time for a frame is
set against that of judging the same frames in this process, with no socket, thread or SQL.
"""

import json
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from harness import Server, serving

from knuckleid import Client
from knuckleid.recognition.liveness.presentation import LiveEnrolment
from knuckleid.recognition.synthetic.people import SyntheticPerson

DOORS, RATE, FRAMES = 10, 10, 100


def play(client: Client, frame: bytes, start: float) -> list[float]:
    """The milliseconds until each reply."""
    waits: list[float] = []
    while len(waits) < FRAMES:
        with client.live() as live:
            is_last = False
            while not is_last and len(waits) < FRAMES:
                time.sleep(max(0, start + len(waits) / RATE - time.monotonic()))
                sent = time.monotonic()
                is_last = live.send(frame).is_last
                waits.append(1000 * (time.monotonic() - sent))
    return waits


def processor_seconds(server: Server) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in server.process.children(recursive=True))


def judging_ms(frame: bytes) -> float:
    presentation = LiveEnrolment()
    presentation.feed(frame, 0)
    before = time.thread_time()
    for number in range(1, FRAMES + 1):
        presentation.feed(frame, number / RATE)
    return 1000 * (time.thread_time() - before) / FRAMES


def measure(server: Server, doors: Sequence[Client], frame: bytes) -> dict[str, float]:
    before, started = processor_seconds(server), time.monotonic()
    starts = [started + number / DOORS / RATE for number in range(DOORS)]
    with ThreadPoolExecutor(DOORS) as pool:
        waits = [ms for each in pool.map(play, doors, [frame] * DOORS, starts) for ms in each]
    used, seconds = processor_seconds(server) - before, time.monotonic() - started
    figures = {
        "frames_a_second": len(waits) / seconds,
        "cores": used / seconds,
        "reply_p50_ms": statistics.median(waits),
        "reply_p95_ms": statistics.quantiles(waits, n=20)[-1],
        "server_ms": 1000 * used / len(waits),
        "judging_ms": judging_ms(frame),
    }
    figures["ratio"] = figures["server_ms"] / figures["judging_ms"]
    return {name: round(value, 2) for name, value in figures.items()}


def main() -> None:
    cv2.setNumThreads(1)
    wall = np.random.default_rng(0).normal(128, 3, (720, 1280, 3)).astype(np.uint8)
    frames = {
        "empty": cv2.imencode(".jpg", wall, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes(),
        "hand": SyntheticPerson(1).frame("show"),
    }
    with serving(log_requests=False) as server:
        url = str(server.client.base_url.join("/"))
        doors = [Client(url, server.new_key("door")) for _ in range(DOORS)]
        for name, frame in frames.items():
            print(json.dumps({"frames": name} | measure(server, doors, frame)))


if __name__ == "__main__":
    main()
