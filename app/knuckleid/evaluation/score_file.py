"""Every compared pair as a CSV row."""

import csv
from pathlib import Path

from knuckleid.evaluation.experiment import Experiment
from knuckleid.spreadsheets import inert

COLUMNS = ("probe_subject_id", "bio_ref_subject_id", "probe_key", "bio_ref_key", "score")


def write_scores(experiment: Experiment, path: Path) -> None:
    dataset = experiment.dataset
    subjects = [inert(dataset.subjects[subject]) for subject in dataset.subject_of]
    keys = [inert(key, "./") for key in dataset.keys]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for trial in experiment.pairs:
            writer.writerows(
                (subjects[probe], subjects[reference], keys[probe], keys[reference], float(score))
                for probe, reference, score in zip(
                    trial.images, trial.targets, trial.scores, strict=True
                )
            )
