"""Every compared pair as a CSV row."""

import csv
from pathlib import Path

from knuckleid.evaluation.experiment import Experiment

COLUMNS = ("probe_subject_id", "bio_ref_subject_id", "probe_key", "bio_ref_key", "score")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run such a cell


def write_scores(experiment: Experiment, path: Path) -> None:
    dataset = experiment.dataset
    subjects = [_as_text(dataset.subjects[subject], "'") for subject in dataset.subject_of]
    keys = [_as_text(key, "./") for key in dataset.keys]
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


def _as_text(cell: str, guard: str) -> str:
    return guard + cell if cell.startswith(FORMULA_STARTS) else cell
