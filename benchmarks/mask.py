"""What the MMBOA_mr mask is worth, beside other ways to choose among the same EiFi features.

    python benchmarks/mask.py ../shared/data/polyu

The first three images of each subject are enrolled and trained on, and images from the seventh on
are probes. Recall is the share of probes whose finger is on a shortlist.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
from harness import images_by_subject

from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.index import VectorIndex
from knuckleid.recognition.matching.shortlist import QUICK, WIDE, shortlist
from knuckleid.recognition.training.fitting import train

ENROLLED, FIRST_PROBE = 3, 7
ROUNDS = {"nearest": QUICK._replace(shortlist=1, prefilters=False), "quick": QUICK, "wide": WIDE}


def rivals(model: FeatureModel) -> dict[str, FeatureModel]:
    features, count = np.arange(model.features_total), model.features_selected
    fisher = features - model.eigen_features
    masks = {
        "MMBOA_mr": model.mask,
        "leading Fisher": (fisher >= 0) & (fisher < count),
        "leading Eigen": features < count,
        "random": np.random.default_rng(0).permutation(model.mask),
        "all": features >= 0,
    }
    untrained = {"built-in model": FeatureModel.builtin()}
    return {name: model.with_mask(mask) for name, mask in masks.items()} | untrained


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    fingers = [
        [capture(image).knuckles[0].crop for image in images]
        for images in images_by_subject(parser.parse_args().data).values()
    ]
    crops = [crop for finger in fingers for crop in finger[:ENROLLED]]
    subjects = [number // ENROLLED for number in range(len(crops))]
    probes = [(n, Probe(c)) for n, finger in enumerate(fingers) for c in finger[FIRST_PROBE - 1 :]]
    for name, model in rivals(train(crops, subjects).model).items():
        index = VectorIndex(model.dimensions)
        index.add(range(len(crops)), subjects, model.vectors(crops))
        print(f"{name:15}{model.features_selected:4} features", end="")
        for label, round_ in ROUNDS.items():
            found, times = [], []
            for subject, probe in probes:
                started = time.perf_counter()
                entries = shortlist(model, probe, index.samples, round_)
                times.append(1000 * (time.perf_counter() - started))
                found.append(any(entry.subject == subject for entry in entries))
            print(f"   {label} {np.mean(found):7.2%}", end="")
            if label == "nearest":  # later rounds reuse the probe's projection
                print(f" in {statistics.median(times):.2f} ms", end="")
        print(flush=True)


if __name__ == "__main__":
    main()
