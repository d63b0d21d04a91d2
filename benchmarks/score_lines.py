"""Fits the lines of recognition/matching/lines.py, and holds those in use against strangers.

    python benchmarks/score_lines.py FOLDER [FOLDER ...] [--pairs 40000]

Each FOLDER is one sensor's images, with a folder PERSON_PART for each knuckle or hand. Pairs of
strangers are drawn among every second person to fit on, and among the others to report on.

A line's slope is that of the slowest exponential tail among the sensors. Its origin puts it a
factor of MARGIN above every sensor's measured tail. Strangers' tails fall faster than an
exponential does, so beyond the measured range the line errs further on the safe side.
"""

import argparse
import itertools
import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from knuckleid.recognition.features.probe import is_hand
from knuckleid.recognition.matching.confirmation import finger_gain, knuckle_gain
from knuckleid.recognition.matching.lines import HAND_LINES, KNUCKLE_LINE, Line
from knuckleid.recognition.matching.pairs import references_of
from knuckleid.recognition.pipeline import Shot, read_shot

MARGIN = 2
TAIL = 0.01  # the share of the gains that counts as their tail
FEWEST = 5  # gains above a level, for their share to mean something
PROMISES = (1e-2, 1e-3, 1e-4)
IN_USE = {"knuckle": KNUCKLE_LINE} | {f"hand of {n}": line for n, line in HAND_LINES.items()}

Gains = dict[str, list[float]]  # by the name of their line


def people_in(folder: Path) -> list[list[Shot]]:
    people = defaultdict(list)
    for path in sorted(folder.glob("*/*")):
        if (shot := read_shot(0, path.read_bytes())).probes:
            people[path.parent.name.split("_")[0]].append(shot)
    return list(people.values())


def strangers_gains(people: list[list[Shot]], pairs: int) -> Gains:
    rng, gains = np.random.default_rng(0), defaultdict(list)
    references = [[references_of(shot.probes) for shot in shots] for shots in people]
    for _ in range(pairs):
        one, other = rng.choice(len(people), 2, replace=False)
        probes = people[one][rng.integers(len(people[one]))].probes
        theirs = references[other][rng.integers(len(references[other]))]
        probe, reference = probes[rng.integers(len(probes))], theirs[rng.integers(len(theirs))]
        gains["knuckle"].append(knuckle_gain(probe, reference.template))
        if is_hand(probes) and is_hand(theirs):
            views = [view for probe in probes for view in (probe, probe.mirrored)]
            fingers = [
                finger_gain(view, reference.template)
                for view, reference in itertools.product(views, theirs)
                if view.position is reference.position
            ]
            for count in range(1, len(fingers) + 1):
                gains[f"hand of {count}"].append(rng.permutation(fingers)[:count].mean())
    return gains


def fit(sensors: list[list[float]]) -> Line:
    tails = [np.sort(gains)[::-1][: round(TAIL * len(gains))] for gains in sensors]
    decade = math.log(10) * max(np.mean(tail - tail[-1]) for tail in tails)
    origins = [
        (tail + decade * np.log10(MARGIN * np.arange(1, len(tail) + 1) / len(gains)))[FEWEST:].max()
        for tail, gains in zip(tails, sensors, strict=True)
    ]
    return Line(round(float(max(origins)), 3), round(float(decade), 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pairs", type=int, default=40_000, help="for each sensor and half")
    options = parser.parse_args()
    tuning, held_out = [], []
    for folder in options.folders:
        people = people_in(folder)
        print(f"{folder.name}: {len(people[::2])} people to fit on, {len(people[1::2])} held out")
        tuning.append(strangers_gains(people[::2], options.pairs))
        held_out.append(strangers_gains(people[1::2], options.pairs))
    for name, line in IN_USE.items():
        if sensors := [gains[name] for gains in tuning if gains[name]]:
            print(f"{name}: fitted {fit(sensors)}, in use {line}")
            for folder, gains in zip(options.folders, held_out, strict=True):
                scores = line.score(np.array(gains[name]))
                counts = (f"{p:g}: {(scores >= -math.log10(p)).sum()}" for p in PROMISES)
                print(f"  {folder.name}, of {len(scores)} held out, promised", ", ".join(counts))


if __name__ == "__main__":
    main()
