"""Fit EiFi on most subjects, choose its mask on others, and judge the result on others again."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knuckleid.errors import TooFewSamplesError
from knuckleid.progress import Progress
from knuckleid.recognition.arrays import Mask
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.model import MOST_SELECTED, FeatureModel
from knuckleid.recognition.selection import SelectionProblem, mmboa
from knuckleid.recognition.training.examples import (
    FingerClass,
    grid_of,
    jittered_grid,
    knuckles_of,
    with_mirrors,
)
from knuckleid.recognition.training.symmetry import fit_model
from knuckleid.recognition.training.validation import Validation


@dataclass(frozen=True)
class Plan:
    """What a training takes, and how it divides it."""

    min_subjects: int = 2  # one to fit on and one to judge on
    # a subspace fitted on so many serves any number, so time and memory stop growing here
    most_samples: int = 1500
    most_samples_each: int = 8  # two shots of four fingers
    unseen_share: float = 0.25  # of the subjects, half to choose the mask and half to judge it
    fewest_rows: int = 2000  # a small gallery gets more jittered copies, to span all the features
    fewest_copies: int = 5  # so that LDA sees each kind of jitter in each class


PLAN = Plan()


@dataclass(frozen=True)
class TrainedModel:
    model: FeatureModel
    validation: dict[str, float]
    convergence: list[float]  # MMBOA_mr's best cost, from its seeds on
    is_worse: bool  # than the active model, on the same probes


def choose_samples(subject_of: Mapping[int, int], seed: int = 0) -> list[int]:
    """The ids to train on, given each sample's subject: the newest of a random set of subjects."""
    samples_of = defaultdict(list)
    for sample_id in sorted(subject_of):
        samples_of[subject_of[sample_id]].append(sample_id)
    subjects = _shuffled(samples_of, f"chosen {seed}")
    return [key for each in subjects for key in samples_of[each][-PLAN.most_samples_each :]][
        : PLAN.most_samples
    ]


def train(
    crops: Sequence[Crop],
    subjects: Sequence[int],
    active: FeatureModel | None = None,
    progress: Progress = lambda stage, share: None,
    seed: int = 0,
) -> TrainedModel:
    if (count := len(set(subjects))) < PLAN.min_subjects:
        raise TooFewSamplesError(
            f"TrainedModel needs {PLAN.min_subjects} subjects, and there are {count}."
        )
    rng = np.random.default_rng(seed)
    progress("preparing", 0)
    seen, for_mask, for_figures = _split(list(knuckles_of(crops, subjects)))
    full = _fit(seen, rng, progress)

    progress("selecting", 0.6)
    rivals = [grid_of(knuckle.surfaces[0]) for knuckle in seen]
    seeds = _seed_masks(full, active)
    leading = full.with_mask(seeds[0])
    fitness = Validation(for_mask, rivals, rng).fitness(full, leading)
    selection = mmboa(
        SelectionProblem(fitness, full.features_total, MOST_SELECTED, seeds),
        seed=seed,
        progress=lambda share: progress("selecting", 0.65 + 0.3 * share),
    )
    model = full.with_mask(selection.mask)

    progress("validating", 0.95)
    validation = Validation(for_figures, rivals, rng)
    figures = validation.figures(model)
    figures["leading_features_rank1"] = validation.figures(leading)["rank1"]
    if active:
        figures["previous_model_rank1"] = validation.figures(active)["rank1"]
    is_worse = figures["rank1"] < figures.get("previous_model_rank1", 0)
    return TrainedModel(model, figures, selection.convergence, is_worse)


def _shuffled(subjects: Iterable[int], salt: str) -> list[int]:
    """An order that holds from one training to the next, as subjects come and go."""
    return sorted(subjects, key=lambda key: hashlib.sha256(f"{salt} {key}".encode()).digest())


def _split(
    knuckles: list[FingerClass],
) -> tuple[list[FingerClass], list[FingerClass], list[FingerClass]]:
    """Classes to fit on, to choose the mask on, and to report on.

    Much the same subjects stay unseen each time, so the active model has no head start on them.
    """
    subjects = _shuffled({knuckle.subject for knuckle in knuckles}, "unseen")
    unseen_subjects = set(subjects[: math.ceil(PLAN.unseen_share * len(subjects))])
    seen = with_mirrors([each for each in knuckles if each.subject not in unseen_subjects])
    unseen = with_mirrors([each for each in knuckles if each.subject in unseen_subjects])
    unseen.sort(key=lambda knuckle: subjects.index(knuckle.subject))
    return seen, unseen[len(unseen) // 2 :], unseen[: len(unseen) // 2]


def _fit(knuckles: list[FingerClass], rng: np.random.Generator, progress: Progress) -> FeatureModel:
    """The model with every feature."""
    samples = sum(len(knuckle.surfaces) for knuckle in knuckles)
    copies = max(PLAN.fewest_copies, PLAN.fewest_rows // samples)
    grids, classes = [], []
    for label, knuckle in enumerate(knuckles):
        progress("preparing", 0.1 + 0.3 * label / len(knuckles))
        for surface in knuckle.surfaces:
            grids += [grid_of(surface), *(jittered_grid(surface, rng) for _ in range(copies))]
            classes += [label] * (1 + copies)
    progress("fitting", 0.4)
    return fit_model(grids, classes)


def _seed_masks(full: FeatureModel, active: FeatureModel | None) -> list[Mask]:
    """The leading Fisher features first; then mixes with leading Eigen ones; the active mask."""
    position = np.arange(full.features_total) - full.eigen_features
    masks = []
    for eigen in range(0, MOST_SELECTED + 1, MOST_SELECTED // 4):
        is_leading_fisher = (position >= 0) & (position < MOST_SELECTED - eigen)
        masks.append(is_leading_fisher | (position + full.eigen_features < eigen))
    if active and active.features_total == full.features_total:
        masks.append(active.mask)
    return masks
