"""EiFi fitted on knuckles and their mirror images, of which none has to be drawn.

Its features are even or odd: turning a knuckle upside down keeps or negates each. So one projection
of a probe, and one pass over a gallery, search it both ways up.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from knuckleid.recognition.features.creases import DIRECTIONS
from knuckleid.recognition.features.model import (
    INPUT_SHAPE,
    MOST_SELECTED,
    FeatureModel,
    upside_down,
)
from knuckleid.recognition.features.subspaces import Scatter, Subspace, scatter_of
from knuckleid.recognition.features.tiles import Words, to_values, to_words
from knuckleid.recognition.features.waves import EDITIONS, MARGINS, NEWEST_EDITION

# Of each parity: the Eigen features, as many Fisher ones, and the subspace in which LDA works.
FEATURES, SUBSPACE = 150, 450
# A share of the largest variance. In single precision, directions under it hold rounding errors.
FAINTEST = 1e-6


@dataclass(frozen=True)
class Prior:
    """What a fit assumes before it has seen anyone: that fingers differ in the built-in waves.

    Without it, a model of a few fingers serves later people worse than the built-in one.
    """

    fingers: int = 10  # it counts as so many
    # Variances over the waves' mean one: between fingers, from the first wave to the last.
    between: tuple[float, float] = (3, 0.1)
    within: float = 0.2  # and within a finger, in any direction


PRIOR = Prior()


def fit_model(grids: Words, classes: Sequence[int]) -> FeatureModel:
    """With every feature. Even and odd ones take turns, so the leading few hold both."""
    inner = _inner(to_values(grids))
    parts = [_fit_part(inner, np.array(classes), sign) for sign in (1, -1)]
    components, offsets, is_fisher, rank = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((rank, is_fisher))
    everything = np.ones(len(order), bool)
    return FeatureModel(components[order], offsets[order], everything, int((~is_fisher).sum()))


def with_mirrored_grids(grids: Words) -> Words:
    """These grids, and then those of their knuckles' three mirror images."""
    both = np.concatenate([grids, to_words(_end_for_end(to_values(grids)))[..., 0]])
    return np.concatenate([both, both[:, ::-1, ::-1]])


def _inner(values: np.ndarray) -> np.ndarray:
    rows, columns = MARGINS
    return values[:, rows:-rows, columns:-columns]


def _upper_half(values: np.ndarray, sign: int) -> np.ndarray:
    """Of the even or the odd part, whose lower rows repeat the upper ones."""
    top, bottom = np.split(values, 2, axis=1)
    combine = np.add if sign > 0 else np.subtract
    return np.asarray(combine(top, bottom[:, ::-1, ::-1], dtype=np.float32))


def _end_for_end(values: np.ndarray) -> np.ndarray:
    """In a mirror, the two slanting directions change places."""
    return np.ascontiguousarray(values[..., ::-1, -np.arange(DIRECTIONS)])


def _fit_part(values: NDArray[np.int8], classes: np.ndarray, sign: int) -> tuple[np.ndarray, ...]:
    mean, seen = _mirrored_scatter(values, classes, sign)
    total, between = _with_prior(seen, len(set(classes)), sign)
    variances, axes = (each[..., ::-1] for each in scipy.linalg.eigh(total, driver="evd"))
    count = min(SUBSPACE, int((variances > FAINTEST * variances[0]).sum()))
    subspace = Subspace(np.ascontiguousarray(axes.T[:count]), variances[:count].astype(float))
    scatter = Scatter(np.diag(subspace.variances), subspace.axes @ between @ subspace.axes.T)
    eigen, fisher = subspace.eigen(FEATURES), subspace.fisher(FEATURES, scatter)
    deviations = np.sqrt(((fisher @ total) * fisher).sum(axis=1, keepdims=True))
    # A cosine would hear the strongest few alone. This is half way to equal shares, as for Eigen.
    halves = np.vstack([eigen, fisher * np.sqrt(deviations.mean() / deviations)])
    upper = halves.reshape(len(halves), -1, *values.shape[2:])
    inner = np.concatenate([upper, sign * upside_down(upper)], axis=1)
    whole = np.pad(inner, [(each, each) for each in (0, *MARGINS, 0)]).reshape(len(halves), -1)
    rank = np.r_[: len(eigen), : len(fisher)]
    return whole, halves @ mean, np.arange(len(rank)) >= len(eigen), rank


def _with_prior(seen: Scatter, fingers: int, sign: int) -> Scatter:
    every = EDITIONS[NEWEST_EDITION].components(MOST_SELECTED).reshape(-1, *INPUT_SHAPE)
    waves = _upper_half(_inner(every), sign).reshape(len(every), -1)
    lengths = np.linalg.norm(waves, axis=1)
    is_own = lengths > 0.1 * lengths.max()  # the other part's waves cancel out
    waves = waves[is_own] / lengths[is_own].mean()
    share = PRIOR.fingers / (PRIOR.fingers + fingers)
    variance = share * ((waves @ seen.total) * waves).sum(axis=1).mean()
    between = (waves.T * variance * np.geomspace(*PRIOR.between, len(waves), dtype="f4")) @ waves
    total = between + variance * PRIOR.within * np.eye(len(between), dtype=np.float32)
    return Scatter(total + (1 - share) * seen.total, between + (1 - share) * seen.between)


def _mirrored_scatter(
    values: NDArray[np.int8], classes: np.ndarray, sign: int
) -> tuple[np.ndarray, Scatter]:
    """The mean of one part, and its scatter for a row, as if mirror images were further classes.

    A mirror only permutes the inputs, and upside down a part is itself or its negative.
    """
    upper = _upper_half(values, sign)
    rows = upper.reshape(len(upper), -1)
    mirror = _end_for_end(np.arange(rows.shape[1]).reshape(upper.shape[1:])).ravel()
    mean = rows.mean(axis=0) * (sign > 0)
    mean = (mean + mean[mirror]) / 2
    rows -= mean
    sums = (each + each[mirror][:, mirror] for each in scatter_of(rows, classes))
    return mean, Scatter(*(each / (2 * len(rows)) for each in sums))
