"""A search among knuckles that a fit has not seen: it scores masks, and judges the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.tiles import Words, to_words
from knuckleid.recognition.matching.index import similarities
from knuckleid.recognition.selection import MarginFitness
from knuckleid.recognition.training.examples import FingerClass, grid_of, jittered_grid


@dataclass(frozen=True)
class Probing:
    """The size of a validation."""

    most_probes: int = 800  # bounds its time
    probes_each: int = 25  # more jittered copies of one knuckle tell nothing new
    rivals: int = 15  # a mask is scored against each probe's nearest wrong references
    near: int = 8  # a rank that the shortlist is sure to reach
    clear_lead: float = 2.5  # standard errors, which luck gives about once in a hundred tries
    fewest_judges: int = 8  # subjects, without whom nothing is clear


PROBING = Probing()


class Validation:
    """Each knuckle's first sample is its reference, and its later ones, jittered, are probes.

    A knuckle with a single sample is probed with jittered copies of that.
    """

    def __init__(
        self, unseen: Sequence[FingerClass], rivals: Words, rng: np.random.Generator
    ) -> None:
        self._references = [*(grid_of(knuckle.surfaces[0]) for knuckle in unseen), *rivals]
        self._rows = np.arange(min(PROBING.most_probes, PROBING.probes_each * len(unseen)))
        self._answers = self._rows * len(unseen) // len(self._rows)
        self._subjects = np.array([knuckle.subject for knuckle in unseen])[self._answers]
        shots = [unseen[at].surfaces[1:] or unseen[at].surfaces for at in self._answers.tolist()]
        self._probes = [jittered_grid(each[nth % len(each)], rng) for nth, each in enumerate(shots)]

    def figures(self, model: FeatureModel) -> dict[str, float]:
        ahead = self._ahead(model)
        return {
            "rank1": float((ahead == 0).mean()),
            f"rank{PROBING.near}": float((ahead < PROBING.near).mean()),
        }

    def is_clearly_better(self, model: FeatureModel, other: FeatureModel) -> bool:
        """Subjects are counted and not probes, since one subject's probes fail together."""
        gains = np.log1p(self._ahead(other)) - np.log1p(self._ahead(model))
        means = [gains[self._subjects == each].mean() for each in np.unique(self._subjects)]
        if len(means) < PROBING.fewest_judges:
            return False
        return bool(np.mean(means) > PROBING.clear_lead * np.std(means) / np.sqrt(len(means) - 1))

    def fitness(self, model: FeatureModel, guide: FeatureModel) -> MarginFitness:
        """Over the features of `model`. Each candidate meets the shift that `guide` finds best."""
        candidates = self._candidates(guide)
        references, guiding_references = (m.features(self._references) for m in (model, guide))
        views = []
        for probe, rows in zip(self._probes, candidates, strict=True):
            guiding = guide.shifted_features(probe)
            cosines = guiding_references[rows] @ guiding / np.linalg.norm(guiding, axis=0)
            views.append(model.shifted_features(probe)[:, cosines.argmax(axis=1)].T)
        is_right = candidates == self._answers[:, None]
        return MarginFitness(np.array(views), references, candidates, is_right)

    def _candidates(self, model: FeatureModel) -> NDArray[np.intp]:
        """For each probe, its own reference and then the nearest wrong ones."""
        nearness = self._nearness(model)
        nearness[self._rows, self._answers] = np.iinfo(nearness.dtype).max
        return np.array([np.argsort(-row)[: 1 + PROBING.rivals].copy() for row in nearness])

    def _ahead(self, model: FeatureModel) -> NDArray[np.intp]:
        """How many wrong references are nearer to each probe than its own."""
        nearness = self._nearness(model)
        return np.asarray((nearness > nearness[self._rows, self._answers, None]).sum(axis=1))

    def _nearness(self, model: FeatureModel) -> NDArray[np.int32]:
        vectors = to_words(model.vectors_of_grids(self._references))
        rows = np.arange(len(vectors))
        # Upright only: a knuckle upside down is one of its mirrors, and so a rival here.
        return np.stack(
            [similarities(model.queries(probe), vectors, rows)[0] for probe in self._probes]
        )
