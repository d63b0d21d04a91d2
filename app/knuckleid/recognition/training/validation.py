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
    # of the margin's loss, for keeping every feature; it drops only those that add nothing
    feature_cost: float = 0.05


PROBING = Probing()


class Validation:
    """Each knuckle's first sample is its reference, and its later ones, jittered, are probes.

    A knuckle with a single sample is probed with jittered copies of that.
    """

    def __init__(
        self, unseen: Sequence[FingerClass], rivals: Sequence[Words], rng: np.random.Generator
    ) -> None:
        self._references = [*(grid_of(knuckle.surfaces[0]) for knuckle in unseen), *rivals]
        self._rows = np.arange(min(PROBING.most_probes, PROBING.probes_each * len(unseen)))
        self._answers = self._rows * len(unseen) // len(self._rows)
        shots = [unseen[at].surfaces[1:] or unseen[at].surfaces for at in self._answers.tolist()]
        self._probes = [jittered_grid(each[nth % len(each)], rng) for nth, each in enumerate(shots)]

    def figures(self, model: FeatureModel) -> dict[str, float]:
        nearness = self._nearness(model)
        right = nearness[self._rows, self._answers]
        ahead = (nearness > right[:, None]).sum(axis=1)
        return {
            "rank1": float((ahead == 0).mean()),
            f"rank{PROBING.near}": float((ahead < PROBING.near).mean()),
        }

    def fitness(self, model: FeatureModel, guide: FeatureModel) -> MarginFitness:
        """Over the features of `model`. Each candidate meets the shift that `guide` finds best."""
        nearness = self._nearness(guide)
        nearness[self._rows, self._answers] = np.iinfo(nearness.dtype).max
        candidates = np.argsort(-nearness, axis=1)[:, : 1 + PROBING.rivals]
        references = model.features(self._references)
        views = []
        for probe, rows in zip(self._probes, candidates, strict=True):
            shifted = model.shifted_features(probe)
            guiding = shifted[guide.mask]
            cosines = references[rows][:, guide.mask] @ guiding / np.linalg.norm(guiding, axis=0)
            views.append(shifted[:, cosines.argmax(axis=1)].T)
        is_right = candidates == self._answers[:, None]
        return MarginFitness(
            np.array(views), references, candidates, is_right, feature_cost=PROBING.feature_cost
        )

    def _nearness(self, model: FeatureModel) -> NDArray[np.int32]:
        vectors = to_words(model.vectors_of_grids(self._references))
        rows = np.arange(len(vectors))
        # Upright only: a knuckle upside down is one of its mirrors, and so a rival here.
        return np.stack(
            [similarities(model.queries(probe), vectors, rows)[0] for probe in self._probes]
        )
