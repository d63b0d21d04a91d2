"""The choice of the few features that a first pass over a large gallery compares."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from knuckleid.recognition.arrays import Mask
from knuckleid.recognition.features.model import MOST_SELECTED, FeatureModel
from knuckleid.recognition.selection.search import Cells, SelectionProblem
from knuckleid.recognition.training.validation import Validation


@dataclass(frozen=True)
class BalancedProblem(SelectionProblem):
    """Masks of the seed's size, half even and half odd, since a vector's words alternate."""

    def masks(self, cells: Cells) -> Mask:
        masks, half = np.zeros(cells.shape, bool), int(self.seeds[0].sum()) // 2
        for parity in (np.s_[:, 0::2], np.s_[:, 1::2]):
            highest = np.argpartition(-cells[parity], half - 1, axis=1)[:, :half]
            np.put_along_axis(masks[parity], highest, True, axis=1)
        return masks


class Choice(NamedTuple):
    """So many features out of a pool of leading ones. Later ones only slow a search down."""

    pool: Mask
    problem: SelectionProblem

    @classmethod
    def of(cls, full: FeatureModel, validation: Validation, size: int) -> Self:
        pool = leading(full, 2 * size)
        pool[: min(size // 2, full.eigen_features)] = True
        guide = full.with_mask(leading(full, MOST_SELECTED))
        fitness = validation.fitness(full.with_mask(pool), guide)
        seeds = [leading(full, size)[pool]]
        return cls(pool, BalancedProblem(fitness, int(pool.sum()), seeds=seeds))

    def widened(self, chosen: Mask) -> Mask:
        """From a mask over the pool to one over all features."""
        mask = self.pool.copy()
        mask[self.pool] = chosen
        return mask


def leading(full: FeatureModel, count: int) -> Mask:
    """The first so many Fisher features."""
    rank = np.arange(full.features_total) - full.eigen_features
    return np.asarray((rank >= 0) & (rank < count))


def completed(full: FeatureModel, short_mask: Mask) -> FeatureModel:
    """The model that serves: the short mask, and after it the leading features that it lacks."""
    mask = short_mask.copy()
    for parity in (np.s_[0::2], np.s_[1::2]):
        lacking = np.flatnonzero((leading(full, MOST_SELECTED) & ~mask)[parity])
        mask[parity][lacking[: MOST_SELECTED // 2 - mask[parity].sum()]] = True
    return full.with_mask(mask, short_mask)
