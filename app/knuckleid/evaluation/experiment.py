"""`knuckleid evaluate` from a folder to the outcome of every attempt."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.evaluation.protocol import (
    Protocol,
    Split,
    genuine_pairs,
    impostor_pairs,
    split_images,
)
from knuckleid.evaluation.site import Enrolled
from knuckleid.evaluation.trials import (
    Judge,
    Trial,
    comparing,
    identifying,
    ranking,
    run_trials,
    verifying,
)
from knuckleid.progress import Progress

SMALL_GALLERIES = (1, 10, 100)
# The most searches by strangers at each small size: five false accepts' worth at the default rate.
# The full gallery gets every stranger's image.
SEARCHES = 5000


class Contest(NamedTuple):
    """The same question, asked by those who should pass and by those who should not."""

    genuine: Trial
    impostor: Trial


@dataclass(frozen=True)
class Experiment:
    dataset: Dataset
    protocol: Protocol
    survey: Survey
    split: Split
    site: Enrolled
    pairs: Contest  # targets are reference images
    claims: Contest  # targets are subjects
    closed_set: Trial  # every probe, in a gallery of everybody
    open_sets: dict[int, Contest]  # by the number of subjects in a gallery, the largest last


def run_experiment(dataset: Dataset, protocol: Protocol, progress: Progress) -> Experiment:
    survey = Survey()
    survey.add(dataset, range(len(dataset.paths)), progress)
    split = split_images(dataset, survey, protocol)
    site = Enrolled(dataset, survey, split.references, split.members, protocol.seed, progress)
    everybody = site.gallery(site.subjects)
    probes, rng = split.probes, np.random.default_rng(protocol.seed)

    def contest(targets: Indices, subjects: Indices, most: int, judge: Judge) -> Contest:
        sides = (
            genuine_pairs(dataset.subject_of[probes], subjects),
            impostor_pairs(dataset.subject_of[probes], subjects, most, rng),
        )
        return Contest(*(Trial(probes[left], targets[right], judge) for left, right in sides))

    owners = dataset.subject_of[split.references]
    pairs = contest(split.references, owners, protocol.impostor_pairs, comparing(site))
    if not len(pairs.genuine.images) or not len(pairs.impostor.images):
        raise UnusableDataError(
            f"Too little is left to compare, with {len(survey.unreadable)} images unreadable and "
            f"{len(split.repeats)} probes that repeat an enrolled image."
        )
    # A claim meets all of a subject's references, so fewer claims make as many comparisons.
    most_claims = math.ceil(protocol.impostor_pairs / protocol.enrol)
    claimed = np.unique(owners)
    claims = contest(claimed, claimed, most_claims, verifying(everybody))
    known = np.unique(pairs.genuine.images)
    closed_set = Trial(known, np.zeros_like(known), ranking(everybody, site.subjects))
    open_sets = _open_sets(dataset, split, site, min(SEARCHES, protocol.impostor_pairs), rng)

    run_trials(dataset, [closed_set, *chain(pairs, claims, *open_sets.values())], progress)
    return Experiment(dataset, protocol, survey, split, site, pairs, claims, closed_set, open_sets)


def _open_sets(
    dataset: Dataset, split: Split, site: Enrolled, most: int, rng: Generator
) -> dict[int, Contest]:
    """For each size, deal the members into disjoint galleries: one alone would say little."""
    applicants = np.intersect1d(split.members, dataset.subject_of[split.references])
    members = rng.permutation(np.intersect1d(applicants, site.subjects))
    if not len(members) or not len(split.strangers):
        return {}
    sizes = [*(size for size in SMALL_GALLERIES if size < len(members)), len(members)]
    contests = {}
    for size in sizes:
        groups = members[: len(members) // size * size].reshape(-1, size)
        judge = identifying([site.gallery(group) for group in groups])
        gallery_of = np.full(len(dataset.subjects), -1)
        gallery_of[np.setdiff1d(applicants, members)] = 0  # they failed to enrol, and are missed
        gallery_of[groups] = np.arange(len(groups))[:, None]
        homes = gallery_of[dataset.subject_of[split.probes]]
        genuine = Trial(split.probes[homes >= 0], homes[homes >= 0], judge)

        possible = len(split.strangers) * len(groups)
        count = possible if size == len(members) else min(possible, most)
        strangers, visited = np.divmod(rng.choice(possible, count, replace=False), len(groups))
        contests[size] = Contest(genuine, Trial(split.strangers[strangers], visited, judge))
    return contests
