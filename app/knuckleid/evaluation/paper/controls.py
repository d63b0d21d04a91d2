"""What the paper does not try: masks that took no search, and the service's own pipeline."""

from collections.abc import Sequence

import numpy as np

from knuckleid.evaluation.acquisition import Progress, Survey
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.paper.bench import Bench
from knuckleid.evaluation.paper.fingers import Finger
from knuckleid.evaluation.paper.measures import Matching, Measures, average, measure
from knuckleid.evaluation.paper.runs import Run
from knuckleid.evaluation.site import Site
from knuckleid.evaluation.trials import Trial, identifying, run_trials, verifying


def same_size_controls(bench: Bench, runs: Sequence[Run]) -> dict[str, Measures]:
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
    dataset: Dataset, survey: Survey, fingers: Sequence[Finger], seed: int, progress: Progress
) -> Measures:
    """Enrol the training images. Rank-1 comes from identify, and the scores from verify."""
    train, test, second_visit = map(np.concatenate, zip(*fingers, strict=True))
    subjects = np.unique(dataset.subject_of[train])
    site = Site(dataset, survey, train, subjects, seed, progress)
    gallery = site.gallery(subjects)

    def match(probes: Indices) -> Matching:
        searches = Trial(probes, np.zeros_like(probes), identifying([gallery]))
        claims = Trial(
            probes.repeat(len(subjects)), np.tile(subjects, len(probes)), verifying(gallery)
        )
        run_trials(dataset, [searches, claims], progress)
        owners = np.searchsorted(subjects, dataset.subject_of[probes])
        return Matching(claims.scores.reshape(-1, len(subjects)), owners, searches.ranks == 1)

    return measure(site.model.features_selected, match(test), match(second_visit))
