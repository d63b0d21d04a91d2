"""Identify of a camera's frame over HTTP, against the floor of decoding it and finding the hand.

    python benchmarks/frames.py FRAMES

FRAMES has a folder of 1280x720 JPEG files for each hand. Two of each are enrolled, except for
every third hand, which is a stranger. The floor is one decoding and one run of each hand model, in
this process. Each frame is timed every way in turn, and the least of three tries counts.
"""

import argparse
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from harness import images_by_subject, serving

from knuckleid.recognition.capture.images import read_picture
from knuckleid.recognition.capture.landmarks.boxes import blind_box, palm_boxes
from knuckleid.recognition.capture.landmarks.finding import landmarks_in
from knuckleid.recognition.liveness.tracking import Tracker

TRIES = 3


def floor(frame: bytes) -> None:
    pixels = read_picture(frame).pixels
    landmarks_in(pixels, (palm_boxes(pixels, 1) or blind_box(pixels, 0))[0])


def milliseconds(work: Callable[[bytes], object], frame: bytes) -> float:
    times = []
    for _ in range(TRIES):
        started = time.perf_counter()
        work(frame)
        times.append(1000 * (time.perf_counter() - started))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", type=Path)
    hands = images_by_subject(parser.parse_args().frames)
    strangers = list(hands)[2::3]
    times = defaultdict(list)
    with serving(log_requests=False) as server:
        for name, frames in hands.items():
            if name not in strangers:
                server.enrol(name, frames[:2])
        for _ in server.training():
            time.sleep(0.5)
        for name, frames in hands.items():
            kind, tracker = "stranger" if name in strangers else "member", Tracker()
            times["floor"].append(milliseconds(floor, frames[2]))
            times[kind].append(min(server.identify(frames[2])[1] for _ in range(TRIES)))
            times["tracked"].append(milliseconds(tracker.follow, frames[2]))
    ms = {kind: statistics.median(each) for kind, each in times.items()}
    ratios = {
        "member_over_floor": ms["member"] / ms["floor"],
        "stranger_over_member": ms["stranger"] / ms["member"],
        "tracked_over_member": ms["tracked"] / ms["member"],
    }
    print(json.dumps({name: round(value, 2) for name, value in (ms | ratios).items()}))


if __name__ == "__main__":
    main()
