"""Folders of images for the commands to read, and readers for what they write."""

import csv
import json
from pathlib import Path

import numpy as np
from pyeer import eer_stats

from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.synthetic import synthetic_image

REAL_IMAGES = Path(__file__).parents[3] / "shared" / "data"


def blank(grey):
    return encode_crop(np.full((110, 220), grey, np.uint8))


def fill(root, subjects, shots, picture=synthetic_image):
    for number, subject in enumerate(subjects):
        (root / subject).mkdir(parents=True)
        for shot in range(1, shots + 1):
            (root / subject / f"{shot}.png").write_bytes(picture(number, shot))
    return root


def read_results(out):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads((out / "results.json").read_text(), parse_constant=refuse)


def read_scores(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def is_genuine(row):
    return row["probe_subject_id"] == row["bio_ref_subject_id"]


def pyeer_eer(genuine, impostor):
    _, fmr, fnmr = eer_stats.calculate_roc(genuine, impostor)
    return eer_stats.get_eer_values(fmr, fnmr)[-1]


def pyeer_eer_of(rows):
    genuine = [float(row["score"]) for row in rows if is_genuine(row)]
    return pyeer_eer(genuine, [float(row["score"]) for row in rows if not is_genuine(row)])
