"""Plays people and attacks against a real `knuckleid serve`, and reports as ISO/IEC 30107-3 does.

    python benchmarks/liveness.py ../shared/data [--tries 32] [--hands 16] [--doors 3]

Each hand of DATA/moving is enrolled from two stills, but for every fourth, which is a stranger.
Frames come at 8 to 15 a second. For a whole system the standard's figures are the share of people
who are turned away (FRR), and for each kind of attack the share that gets in (IAPAR).
"""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import Queue

import cv2
import numpy as np
import presentations as p
from harness import Server, serving

from knuckleid import Client

GIVE_UP = 12  # seconds without a prompt, or with ever more of them
RETRIES = 5  # the failures that the default lockout allows without a wait
CIRCLED = "circled"


class Door:
    """One key, which plays one presentation at a time."""

    def __init__(self, server: Server, number: int) -> None:
        self._server, self.rng = server, np.random.default_rng(number)
        made = {"name": f"door-{number}", "role": "door"}
        key = server.client.post(server.client.base_url.join("/v1/keys"), json=made).json()["key"]
        self._client = Client(str(server.client.base_url.join("/")), api_key=key)
        self.film: list[tuple[float, np.ndarray]] = []

    def play(self, camera: p.Camera) -> str | None:
        """Who was let in."""
        period, prompt, self.film = 1 / self.rng.uniform(8, 15), "show", []
        with self._client.live() as live:
            started = time.monotonic()
            while (at := time.monotonic() - started) < GIVE_UP:
                self.film.append((at, camera(prompt, at)))
                reply = live.send(p.as_jpeg(self.film[-1][1], self.rng))
                if reply.is_last:
                    self.film.append((time.monotonic() - started, self.film[-1][1]))
                    return reply.answer.subject_id
                prompt = reply.prompt
                time.sleep(max(0, started + at + period - time.monotonic()))
        return None

    def unlock(self, subject: str) -> None:
        self._server.client.delete(f"/subjects/{subject}/lockout").raise_for_status()

    def replay(self, hand: p.Performer) -> bool:
        """Film a try of the person's, and play it until it gets in or the lockout begins."""
        self.play(p.person(hand, self.rng))
        self.unlock(hand.name)
        film = self.film
        return any(self.play(p.recording(film)) for _ in range(RETRIES))


def refusals(server: Server, seen: set[int]) -> Counter[str]:
    """Why the log says that tries were refused, since it was last read."""
    wanted = {"type": "decision.no_match", "limit": 500}
    events = server.client.get("/events", params=wanted).raise_for_status().json()["items"]
    new = [event for event in events if event["id"] not in seen]
    seen.update(event["id"] for event in new)
    return Counter((event["detail"] or {}).get("liveness", event["reason"]) for event in new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tries", type=int, default=32, help="of each attack; thrice for people")
    parser.add_argument("--hands", type=int, default=16)
    parser.add_argument("--doors", type=int, default=3, help="presentations at a time")
    parser.add_argument("--only", nargs="+", help="kinds, such as people or 'two prints'")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    folders = sorted((options.data / "moving").iterdir())[: options.hands]
    hands = [p.Performer.of(folder, options.data) for folder in folders]
    strangers = hands[3::4]
    members = [hand for number, hand in enumerate(hands) if number % 4 < 3]
    circling = sorted((options.data / "wild" / "circling").iterdir())
    circled = [cv2.imread(str(path)) for path in circling]

    def stranger(door: Door) -> p.Performer:
        return strangers[door.rng.integers(len(strangers))]

    kinds: dict[str, Callable[[Door, p.Performer], object]] = {
        "people": lambda d, hand: d.play(p.person(hand, d.rng)) == hand.name,
        "one print": lambda d, hand: d.play(p.one_print(hand, d.rng)),
        "two prints": lambda d, hand: d.play(p.two_prints(hand, d.rng)),
        "helped print": lambda d, hand: d.play(p.helped_print(hand, stranger(d), d.rng)),
        "still hand": lambda d, _: (d.play(p.still_hand(circled, d.rng)), d.unlock(CIRCLED))[0],
        "stranger": lambda d, _: d.play(p.person(stranger(d), d.rng)),
        "recording": Door.replay,
    }
    with serving(log_requests=False) as server:
        for hand in members:
            server.enrol(hand.name, hand.enrolment)
        server.enrol(CIRCLED, [path.read_bytes() for path in circling[2:4]])
        idle: Queue[Door] = Queue()
        for number in range(options.doors):
            idle.put(Door(server, number))
        # No two tries of one hand at a time, or one's failure would lengthen the other's challenge.
        free: Queue[p.Performer] = Queue()
        for hand in members:
            free.put(hand)

        def attempt(kind: str) -> tuple[bool, float]:
            door, hand = idle.get(), free.get()
            result = bool(kinds[kind](door, hand)), door.film[-1][0]
            door.unlock(hand.name)
            idle.put(door)
            free.put(hand)
            return result

        seen: set[int] = set()
        for kind in options.only or kinds:
            tries = options.tries * (3 if kind == "people" else 1)
            with ThreadPoolExecutor(options.doors) as pool:
                passed, seconds = zip(*pool.map(attempt, [kind] * tries), strict=True)
            figures = {"kind": kind, "tries": tries, "let_in": sum(passed)}
            if kind == "people":
                figures["frr_percent"] = round(100 * (1 - statistics.mean(passed)), 1)
                figures["median_s"] = round(statistics.median(seconds), 2)
            else:
                figures["iapar_percent"] = round(100 * statistics.mean(passed), 1)
            print(json.dumps(figures | {"refusals": refusals(server, seen)}), flush=True)


if __name__ == "__main__":
    main()
