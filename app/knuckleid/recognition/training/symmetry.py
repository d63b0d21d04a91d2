"""EiFi fitted on knuckles and their mirror images, of which none has to be drawn.

Its features are even or odd: turning a knuckle upside down keeps or negates each. So one projection
of a probe, and one pass over a gallery, search it both ways up.
"""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from knuckleid.recognition.features.creases import DIRECTIONS
from knuckleid.recognition.features.model import FeatureModel, upside_down
from knuckleid.recognition.features.subspaces import Scatter, Subspace, scatter_of
from knuckleid.recognition.features.tiles import Words, to_values, to_words
from knuckleid.recognition.features.waves import MARGINS

# Of each parity: the Eigen features, as many Fisher ones, and the subspace in which LDA works.
FEATURES, SUBSPACE = 150, 450
# A share of the largest variance. In single precision, directions under it hold rounding errors.
FAINTEST = 1e-6


def fit_model(grids: Words, classes: Sequence[int]) -> FeatureModel:
    """With every feature. Even and odd ones take turns, so the leading few hold both."""
    rows, columns = MARGINS
    inner = to_values(grids)[:, rows:-rows, columns:-columns]
    parts = [_fit_part(inner, np.array(classes), sign) for sign in (1, -1)]
    components, offsets, is_fisher, rank = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((rank, is_fisher))
    everything = np.ones(len(order), bool)
    return FeatureModel(components[order], offsets[order], everything, int((~is_fisher).sum()))


def with_mirrored_grids(grids: Words) -> Words:
    """These grids, and then those of their knuckles' three mirror images."""
    both = np.concatenate([grids, to_words(_end_for_end(to_values(grids)))[..., 0]])
    return np.concatenate([both, both[:, ::-1, ::-1]])


def _end_for_end(values: np.ndarray) -> np.ndarray:
    """In a mirror, the two slanting directions change places."""
    return np.ascontiguousarray(values[..., ::-1, -np.arange(DIRECTIONS)])


def _fit_part(values: NDArray[np.int8], classes: np.ndarray, sign: int) -> tuple[np.ndarray, ...]:
    mean, (total, between) = _mirrored_scatter(values, classes, sign)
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


def _mirrored_scatter(
    values: NDArray[np.int8], classes: np.ndarray, sign: int
) -> tuple[np.ndarray, Scatter]:
    """The mean of one part, and its scatter for a row, as if mirror images were further classes.

    A mirror only permutes the inputs, and upside down a part is itself or its negative.
    """
    combine = np.add if sign > 0 else np.subtract
    top, bottom = np.split(values, 2, axis=1)  # the lower rows of a part repeat the upper ones
    upper = combine(top, bottom[:, ::-1, ::-1], dtype=np.float32)
    rows = upper.reshape(len(upper), -1)
    mirror = _end_for_end(np.arange(rows.shape[1]).reshape(upper.shape[1:])).ravel()
    mean = rows.mean(axis=0) * (sign > 0)
    mean = (mean + mean[mirror]) / 2
    rows -= mean
    sums = (each + each[mirror][:, mirror] for each in scatter_of(rows, classes))
    return mean, Scatter(*(each / (2 * len(rows)) for each in sums))
