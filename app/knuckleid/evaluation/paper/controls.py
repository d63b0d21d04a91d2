"""What the paper does not try: masks that took no search, other readings, and the service."""

from collections.abc import Sequence

import numpy as np

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.paper.bench import Bench, Pixels
from knuckleid.evaluation.paper.fingers import TRAIN, FingerImages
from knuckleid.evaluation.paper.measures import Matching, Means, Measures, average, measure
from knuckleid.evaluation.paper.runs import MeasuredRun, Seeds, Series, means, race
from knuckleid.evaluation.site import Enrolled
from knuckleid.evaluation.trials import Trial, comparing, identifying, run_trials
from knuckleid.progress import Progress
from knuckleid.recognition.selection.estimators import FEATURE_COST


def pixel_controls(
    pixels: Pixels, fingers: Sequence[FingerImages], main: dict[str, Series], seeds: Seeds
) -> dict[str, Means]:
    bench = Bench(pixels, fingers, for_selection=True)
    unshrunk = Bench(pixels, fingers, eigen_share=0, shrinkage=0)
    return {
        "unselected": {"eifi_two": bench.measure(), "fi_unshrunk": unshrunk.measure()},
        **{f"size_of_{name}": _same_size(bench, series.runs) for name, series in main.items()},
        "smaller_wins_ties": means(race(bench, seeds("Breaking ties"), feature_cost=FEATURE_COST)),
        "seen_images": means(race(Bench(pixels, fingers), seeds("Fitness on seen images"))),
    }


def _same_size(bench: Bench, runs: Sequence[MeasuredRun]) -> Means:
    """For each run, other masks that keep as many features as it did."""
    eigen_first = np.arange(bench.n_features)
    places = {
        "random": [np.random.default_rng(run.seed).permutation(eigen_first) for run in runs],
        "leading_eigen": [eigen_first] * len(runs),
        "leading_fisher": [np.roll(eigen_first, bench.n_eigen)] * len(runs),
    }
    return {
        name: average([bench.measure(it < run.features) for it, run in zip(own, runs, strict=True)])
        for name, own in places.items()
    }


def service_control(
    dataset: Dataset, survey: Survey, fingers: Sequence[FingerImages], seed: int, progress: Progress
) -> Measures:
    """Enrol the training images. Rank-1 comes from identify, and the EER from the pair scores."""
    train, test, second_visit = map(np.concatenate, zip(*fingers, strict=True))
    subjects = np.unique(dataset.subject_of[train])
    site = Enrolled(dataset, survey, train, subjects, seed, progress)
    gallery = site.gallery(subjects)

    def match(probes: Indices) -> Matching:
        searches = Trial(probes, np.zeros_like(probes), identifying([gallery]))
        pairs = Trial(probes.repeat(len(train)), np.tile(train, len(probes)), comparing(site))
        run_trials(dataset, [searches, pairs], progress)
        scores = pairs.scores.reshape(-1, len(fingers), TRAIN).max(axis=2)
        owners = np.searchsorted(subjects, dataset.subject_of[probes])
        return Matching(scores, owners, searches.ranks == 1)

    return measure(site.model.features_selected, match(test), match(second_visit))
