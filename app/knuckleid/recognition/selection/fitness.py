"""What a search minimises. Each fitness scores a whole population in a few matrix products."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Mask, Matrix
from knuckleid.recognition.selection.search import Costs

Labels = NDArray[Any]

# Distances are made a few probes at a time, so that they stay in the processor's cache.
BLOCK_ENTRIES = 1 << 18


class NeighbourFitness:
    """The error rate of Euclidean 1-NN, plus `feature_cost` times the share of features kept.

    Without `probes`, each reference is classified by all the others.
    """

    def __init__(
        self,
        references: tuple[Matrix, Labels],
        probes: tuple[Matrix, Labels] | None = None,
        feature_cost: float = 0.0,
    ) -> None:
        reference_vectors, self._reference_labels = references
        probe_vectors, self._probe_labels = probes or references
        centre = reference_vectors.mean(axis=0)  # far from zero, float32 would lose the distances
        self._references = np.ascontiguousarray((reference_vectors - centre).T, np.float32)
        self._half_squares = self._references**2 / 2
        self._probes = np.asarray(probe_vectors - centre, np.float32)
        self._leaves_one_out = probes is None
        self._feature_cost = feature_cost

    def __call__(self, masks: Mask) -> Costs:
        return np.asarray(1 - self.accuracies(masks) + self._feature_cost * masks.mean(axis=1))

    def accuracies(self, masks: Mask) -> NDArray[np.float64]:
        weights = masks.astype(np.float32)
        half_norms = weights @ self._half_squares
        step = max(1, BLOCK_ENTRIES // (len(masks) * max(self._references.shape)))
        starts = range(0, len(self._probes), step)
        nearest = np.vstack([self._nearest(weights, half_norms, at, step) for at in starts])
        is_right = self._reference_labels[nearest] == self._probe_labels[:, None]
        return np.asarray(is_right.mean(axis=0))

    def _nearest(
        self, weights: Matrix, half_norms: Matrix, start: int, count: int
    ) -> NDArray[np.intp]:
        """(probes, masks). The nearest reference r to p is the one with most p.r - |r|^2 / 2."""
        masked = self._probes[start : start + count, None] * weights
        products = masked.reshape(-1, weights.shape[1]) @ self._references
        nearness = products.reshape(len(masked), *half_norms.shape)
        nearness -= half_norms
        if self._leaves_one_out:
            own = np.arange(len(masked))
            nearness[own, :, start + own] = -np.inf
        return np.asarray(nearness.argmax(axis=2))


class MarginFitness:
    """A smooth count of the probes whose best right candidate does not lead the best wrong one.

    Accuracy soon stops telling good masks apart; the margin in masked cosine does not.

    `candidates` (probes, k) indexes `references`, and `is_right` (probes, k) marks the probe's own
    among them: each row needs both kinds. `probes` is (probes, features), or (probes, k, features)
    where each candidate meets its own view of the probe. A probe costs 1 at a margin of zero, and
    ever less as the margin grows past `softness`.
    """

    def __init__(
        self,
        probes: Matrix,
        references: Matrix,
        candidates: NDArray[np.integer[Any]],
        is_right: NDArray[np.bool_],
        softness: float = 0.05,
        feature_cost: float = 0.0,
    ) -> None:
        # Candidates come first throughout: a maximum over the first axis is the fast one.
        views = np.asarray(probes, np.float32).reshape(len(probes), -1, probes.shape[-1])
        views = np.ascontiguousarray(views.swapaxes(0, 1))
        used, position = np.unique(candidates.T, return_inverse=True)
        gallery = np.asarray(references[used], np.float32)
        self._candidates = position.reshape(candidates.T.shape)
        self._products = views * gallery[self._candidates]
        self._probe_squares = views**2
        self._reference_squares = gallery**2
        self._is_right = is_right.T[..., None]
        self._softness = softness
        self._feature_cost = feature_cost

    def __call__(self, masks: Mask) -> Costs:
        losses = np.logaddexp(0, -self.margins(masks) / self._softness) / np.log(2)
        return np.asarray(losses.mean(axis=1) + self._feature_cost * masks.mean(axis=1), np.float64)

    def margins(self, masks: Mask) -> Matrix:
        """(masks, probes): the best right cosine less the best wrong one."""
        weights = masks.T.astype(np.float32)
        cosines = np.tensordot(self._products, weights, 1)
        cosines /= _norms(self._probe_squares, weights)
        cosines /= _norms(self._reference_squares, weights)[self._candidates]
        right = np.where(self._is_right, cosines, -1).max(axis=0)
        wrong = np.where(self._is_right, -1, cosines).max(axis=0)
        return np.asarray((right - wrong).T)


def _norms(squares: Matrix, weights: Matrix) -> Matrix:
    return np.asarray(np.sqrt(np.tensordot(squares, weights, 1) + np.finfo(np.float32).tiny))
