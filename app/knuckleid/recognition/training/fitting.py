"""Fit EiFi on most subjects, choose its mask on others, and judge the result on others again."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from knuckleid.anatomy import Position
from knuckleid.errors import TooFewSamplesError
from knuckleid.progress import Progress
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.creases import GRID_HEIGHT, GRID_WIDTH
from knuckleid.recognition.features.model import SHORT_MASK, FeatureModel
from knuckleid.recognition.selection import mmboa
from knuckleid.recognition.training.examples import (
    FingerClass,
    grid_of,
    jittered_grid,
    knuckles_of,
    with_mirrors,
)
from knuckleid.recognition.training.short_mask import Choice, completed, leading
from knuckleid.recognition.training.symmetry import fit_model, with_mirrored_grids
from knuckleid.recognition.training.validation import Validation


@dataclass(frozen=True)
class Sampling:
    """What a training takes, and how it divides it."""

    min_subjects: int = 2  # one to fit on and one to judge on
    # a subspace fitted on so many serves any number, so time and memory stop growing here
    most_samples: int = 1500
    most_samples_each: int = 8  # two shots of four fingers
    unseen_share: float = 0.25  # of the subjects, half to choose the mask and half to judge it
    fewest_rows: int = 2000  # a small gallery gets more jittered copies, to span all the features
    fewest_copies: int = 5  # so that LDA sees each kind of jitter in each class
    generations: int = 30  # of MMBOA_mr


SAMPLING = Sampling()


@dataclass(frozen=True)
class TrainedModel:
    model: FeatureModel
    validation: dict[str, float]
    convergence: list[float]  # MMBOA_mr's best cost, from the leading features' on
    is_worse: bool  # than the active model, on the same probes


def choose_samples(subject_of: Mapping[int, int], seed: int = 0) -> list[int]:
    """The ids to train on, given each sample's subject: the newest of a random set of subjects."""
    samples_of = defaultdict(list)
    for sample_id in sorted(subject_of):
        samples_of[subject_of[sample_id]].append(sample_id)
    subjects = _shuffled(samples_of, f"chosen {seed}")
    return [key for each in subjects for key in samples_of[each][-SAMPLING.most_samples_each :]][
        : SAMPLING.most_samples
    ]


def train(
    crops: Sequence[Crop],
    subjects: Sequence[int],
    positions: Sequence[int] | None = None,
    active: FeatureModel | None = None,
    progress: Progress = lambda stage, share: None,
    seed: int = 0,
) -> TrainedModel:
    full, for_mask, for_figures = fit(crops, subjects, positions, progress, seed)
    progress("selecting", 0.6)
    choice = Choice.of(full, for_mask, SHORT_MASK)
    selection = mmboa(
        choice.problem,
        SAMPLING.generations,
        seed=seed,
        progress=lambda share: progress("selecting", 0.7 + 0.2 * share),
    )

    progress("validating", 0.9)
    model = completed(full, leading(full, SHORT_MASK))
    figures = for_figures.figures(model)
    figures["leading_features_rank1"] = figures["rank1"]
    # A mask that is fitted to a few people's probes is often worse for everybody else.
    found = choice.widened(selection.mask)
    is_new = (found != model.short_mask).any()
    if is_new and for_figures.is_clearly_better(*map(full.with_mask, (found, model.short_mask))):
        model = completed(full, found)
        figures |= for_figures.figures(model)
    if active:
        figures["previous_model_rank1"] = for_figures.figures(active)["rank1"]
    is_worse = figures["rank1"] < figures.get("previous_model_rank1", 0)
    return TrainedModel(model, figures, selection.convergence, is_worse)


def fit(
    crops: Sequence[Crop],
    subjects: Sequence[int],
    positions: Sequence[int] | None = None,
    progress: Progress = lambda stage, share: None,
    seed: int = 0,
) -> tuple[FeatureModel, Validation, Validation]:
    """The model with every feature, and two searches among subjects that it has not seen."""
    if (count := len(set(subjects))) < SAMPLING.min_subjects:
        raise TooFewSamplesError(
            f"A training needs {SAMPLING.min_subjects} subjects, and there are {count}."
        )
    rng = np.random.default_rng(seed)
    progress("preparing", 0)
    knuckles = knuckles_of(crops, subjects, positions or [Position.UNKNOWN] * len(crops))
    seen, *unseen = _split(list(knuckles))
    full = _fit(seen, rng, progress)
    rivals = with_mirrored_grids(np.array([grid_of(knuckle.surfaces[0]) for knuckle in seen]))
    for_mask, for_figures = (Validation(half, rivals, rng) for half in unseen)
    return full, for_mask, for_figures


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
    unseen_subjects = set(subjects[: math.ceil(SAMPLING.unseen_share * len(subjects))])
    seen = [each for each in knuckles if each.subject not in unseen_subjects]
    unseen = with_mirrors([each for each in knuckles if each.subject in unseen_subjects])
    unseen.sort(key=lambda knuckle: subjects.index(knuckle.subject))
    return seen, unseen[len(unseen) // 2 :], unseen[: len(unseen) // 2]


def _fit(knuckles: list[FingerClass], rng: np.random.Generator, progress: Progress) -> FeatureModel:
    """The model with every feature."""
    samples = sum(len(knuckle.surfaces) for knuckle in knuckles)
    copies = max(SAMPLING.fewest_copies, SAMPLING.fewest_rows // samples)
    grids = np.empty((samples * (1 + copies), GRID_HEIGHT, GRID_WIDTH), np.int32)
    classes: list[int] = []
    for label, knuckle in enumerate(knuckles):
        progress("preparing", 0.1 + 0.3 * label / len(knuckles))
        for surface in knuckle.surfaces:
            new = [grid_of(surface), *(jittered_grid(surface, rng) for _ in range(copies))]
            grids[len(classes) : len(classes) + len(new)] = new
            classes += [label] * len(new)
    progress("fitting", 0.4)
    return fit_model(grids, classes)
