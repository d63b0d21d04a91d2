"""The parts of an evaluation's report that a terminal cannot show: curves, and the worst pairs."""

import cv2
import numpy as np
from matplotlib.figure import Figure

from knuckleid.evaluation.acquisition import shot_of
from knuckleid.evaluation.charts import cmc_chart, det_chart, histogram_chart
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.experiment import Contest, Experiment
from knuckleid.evaluation.figures import open_set_scores
from knuckleid.evaluation.rates import Curve, Scores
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
            ["In a DET chart, rates near zero lie along the edge. Histograms leave out refusals."],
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
    curves = {name: _curve(contest) for name, contest in contests.items()}
    charts = [det_chart("DET, verification", "FMR", "FNMR", curves), cmc_chart(results.cmc)]
    charts += [_histogram(f"Scores {name}", contest) for name, contest in contests.items()]
    if results.open_set:
        size = max(experiment.open_sets)
        contest = experiment.open_sets[size]
        curve = Scores(*open_set_scores(contest)).curve()
        charts.append(det_chart("DET, identification", "FPIR", "FNIR", {f"{size} subjects": curve}))
        charts.append(_histogram("Best score of a search", contest))
    return charts


def _curve(contest: Contest) -> Curve:
    return Scores(contest.genuine.scores, contest.impostor.scores).curve()


def _histogram(title: str, contest: Contest) -> Figure:
    trials = contest._asdict().items()
    return histogram_chart(title, {name: it.scores[it.scores != NO_SCORE] for name, it in trials})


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
