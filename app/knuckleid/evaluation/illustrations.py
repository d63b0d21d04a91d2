"""The parts of an evaluation's report that a terminal cannot show: curves, and the worst pairs."""

import cv2
import numpy as np
from matplotlib.figure import Figure

from knuckleid.evaluation.acquisition import shot_of
from knuckleid.evaluation.charts import cmc_chart, det_chart, histogram_chart
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.experiment import Contest, Experiment
from knuckleid.evaluation.figures import is_enrolled, open_set_scores
from knuckleid.evaluation.rates import Scores, Values
from knuckleid.evaluation.report import ImagePair, Section
from knuckleid.evaluation.results import Results
from knuckleid.evaluation.trials import NO_SCORE, Trial

WORST = 8
THUMBNAIL_WIDTH = 256


def illustrate(experiment: Experiment, results: Results) -> list[Section]:
    genuine, impostor = experiment.pairs
    return [
        Section(
            "Curves",
            [
                "In a DET chart, rates near zero lie along the edge. The one for verification and "
                "the histograms leave out refusals."
            ],
            charts=_charts(experiment, results),
        ),
        Section(
            "The genuine pairs that score lowest",
            ["The probe is on the left. Look for poor pictures, and files in the wrong folder."],
            pairs=_worst(experiment.dataset, genuine, np.argsort(genuine.scores, kind="stable")),
        ),
        Section(
            "The impostor pairs that score highest",
            ["A pair far above the rest is usually one knuckle filed under two subjects."],
            pairs=_worst(experiment.dataset, impostor, np.argsort(-impostor.scores, kind="stable")),
        ),
    ]


def _charts(experiment: Experiment, results: Results) -> list[Figure]:
    contests = {"per pair": experiment.pairs, "per best sample": experiment.claims}
    compared = {name: _compared(contest).values() for name, contest in contests.items()}
    curves = {name: Scores(*it).curve() for name, it in compared.items() if all(map(len, it))}
    charts = [det_chart("DET, verification", "FMR", "FNMR", curves), cmc_chart(results.cmc)]
    charts += [histogram_chart(f"Scores {name}", _compared(it)) for name, it in contests.items()]
    if results.open_set:
        size = max(experiment.open_sets)
        contest = experiment.open_sets[size]
        genuine, impostor = open_set_scores(contest)
        rows = is_enrolled(experiment, contest.genuine)
        curve = Scores(genuine[rows] if rows.any() else genuine, impostor).curve()
        charts.append(det_chart("DET, identification", "FPIR", "FNIR", {f"{size} subjects": curve}))
        charts.append(histogram_chart("Best score of a search", _compared(contest)))
    return charts


def _compared(contest: Contest) -> dict[str, Values]:
    return {name: it.scores[it.scores != NO_SCORE] for name, it in contest._asdict().items()}


def _worst(dataset: Dataset, trial: Trial, order: Indices) -> list[ImagePair]:
    """One pair a subject, so that a single bad picture does not fill the page."""
    compared = order[trial.scores[order] != NO_SCORE]
    _, firsts = np.unique(dataset.subject_of[trial.images[compared]], return_index=True)
    return [
        ImagePair(
            f"Score {trial.scores[row]:.2f}",
            [_thumbnail(dataset, image) for image in (trial.images[row], trial.targets[row])],
        )
        for row in compared[np.sort(firsts)[:WORST]]
    ]


def _thumbnail(dataset: Dataset, image: int) -> tuple[str, bytes]:
    """What the matcher saw: the image's knuckles, one under the other."""
    knuckles = [
        cv2.resize(crop, (THUMBNAIL_WIDTH, THUMBNAIL_WIDTH * crop.shape[0] // crop.shape[1]))
        for crop in (probe.crop for probe in shot_of(dataset.paths[image]).probes)
    ]
    return dataset.keys[image], cv2.imencode(".jpg", np.vstack(knuckles))[1].tobytes()
