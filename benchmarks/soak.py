"""A mixed run on two replicas: identify, enrol, suspend, erase, revoke and train.

    python benchmarks/soak.py --database-url postgresql://... --minutes 10

The database must be empty; without one, the replicas share an SQLite file. Each change goes to one
replica, and the very next request checks it on the other. The images are synthetic. It fails on a
5xx, a stale answer, or memory that grows.
"""

import argparse
import itertools
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
from harness import Server, serving

from knuckleid.recognition.synthetic import synthetic_image

RESIDENTS = 30
MAX_GROWTH = 1.05  # from the run's second quarter to its last


class Tally(Counter[str]):
    """One for each thread."""

    def call(self, server: Server, method: str, path: str, **options: object) -> httpx.Response:
        reply = server.client.request(method, path, **options)
        self[f"status_{reply.status_code}"] += 1
        self["server_errors"] += reply.is_server_error
        return reply

    def expect(self, server: Server, image: bytes, subject: str | None) -> None:
        reply = self.call(server, "POST", "/identify", files={"image": image})
        self["identifies"] += 1
        self["stale_or_wrong"] += reply.is_success and reply.json()["subject_id"] != subject


def identify(tally: Tally, turn: int, _: Server, server: Server) -> None:
    finger = turn % (RESIDENTS + 1)
    subject = f"employee-{finger}" if finger < RESIDENTS else None
    tally.expect(server, synthetic_image(finger, 0), subject)


def come_and_go(tally: Tally, turn: int, writer: Server, reader: Server) -> None:
    subject, image = f"visitor-{turn}", synthetic_image(1000 + turn, 0)
    path = f"/subjects/{subject}"
    if tally.call(writer, "POST", f"{path}/samples", files={"image": image}).is_error:
        return
    tally.expect(reader, image, subject)
    for is_suspended in (True, False):
        tally.call(writer, "PATCH", path, json={"suspended": is_suspended})
        tally.expect(reader, image, None if is_suspended else subject)
    tally.call(writer, "DELETE", path)
    tally.expect(reader, image, None)
    tally["enrolled_and_erased"] += 1


def revoke(tally: Tally, _: int, writer: Server, reader: Server) -> None:
    keys, me = writer.client.base_url.join("/v1/keys"), reader.client.base_url.join("/v1/me")
    created = tally.call(writer, "POST", keys, json={"name": "gate", "role": "door"}).json()
    headers = {"Authorization": f"Bearer {created['key']}"}
    before = tally.call(reader, "GET", me, headers=headers).status_code
    tally.call(writer, "DELETE", f"{keys}/{created['id']}")
    after = tally.call(reader, "GET", me, headers=headers).status_code
    tally["stale_or_wrong"] += (before, after) != (200, 401)


def train(tally: Tally, _: int, server: Server, __: Server) -> None:
    tally.call(server, "POST", "/trainings")


PAUSES = {identify: 0.02, come_and_go: 0.5, revoke: 2, train: 20}  # seconds


def repeat(step: Callable[..., None], replicas: list[Server], end: float) -> Tally:
    tally = Tally()
    for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        step(tally, turn, replicas[turn % 2], replicas[1 - turn % 2])
        time.sleep(PAUSES[step])
    return tally


def lasting_megabytes(server: Server) -> float:
    """Without the trainer, a grandchild that comes and goes."""
    total = 0
    for process in [server.process, *server.process.children()]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def soak(replicas: list[Server], seconds: float) -> dict[str, object]:
    for finger in range(RESIDENTS):
        replicas[0].enrol(f"employee-{finger}", [synthetic_image(finger, n) for n in range(3)])
    end, sizes = time.monotonic() + seconds, []
    with ThreadPoolExecutor(len(PAUSES)) as pool:
        tallies = [pool.submit(repeat, step, replicas, end) for step in PAUSES]
        while time.monotonic() < end:
            sizes.append(sum(map(lasting_megabytes, replicas)))
            time.sleep(1)
    total = Tally()
    for tally in tallies:
        total.update(tally.result())
    jobs = replicas[0].client.get("/trainings", params={"limit": 1000}).json()["items"]
    total.update(f"trainings_{job['status']}" for job in jobs)
    length = len(sizes) // 4
    quarters = [round(statistics.median(sizes[n * length :][:length])) for n in range(4)]
    return {**total, "megabytes_by_quarter": quarters, "growth": quarters[3] / quarters[1]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database-url", default="")
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Trainings get an equal share of the processor, so that many models take over.
        shared = {"data_dir": folder, "database_url": options.database_url, "training_niceness": 0}
        with serving(**shared, log_requests=0) as one, serving(**shared, log_requests=0) as other:
            figures = soak([one, other], 60 * options.minutes)
    print(json.dumps(figures))
    sys.exit(
        figures["server_errors"] or figures["stale_or_wrong"] or figures["growth"] > MAX_GROWTH
    )


if __name__ == "__main__":
    main()
