"""EiFi features that are even or odd: turning a knuckle upside down keeps or negates each.

So one projection of a probe, and one pass over a gallery, search it both ways up.
"""

from collections.abc import Sequence

import numpy as np

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.eifi import EiFi
from knuckleid.recognition.features.creases import GRID_HEIGHT
from knuckleid.recognition.features.model import INPUT_SHAPE, FeatureModel, upside_down
from knuckleid.recognition.features.tiles import Words, to_values

# Of each parity: the Eigen features, as many Fisher ones, and the subspace in which LDA works.
FEATURES, SUBSPACE = 150, 450
UPPER_ROWS = GRID_HEIGHT // 2  # the lower rows of an even or odd part repeat these


def fit_model(grids: Sequence[Words], classes: Sequence[int]) -> FeatureModel:
    """With every feature. Even and odd ones take turns, so the leading few hold both."""
    values = to_values(np.array(grids)).astype(np.float32)
    parts = [_fit_part(values, classes, sign) for sign in (1, -1)]
    components, offsets, is_fisher, rank = map(np.concatenate, zip(*parts, strict=True))
    order = np.lexsort((rank, is_fisher))
    everything = np.ones(len(order), bool)
    return FeatureModel(components[order], offsets[order], everything, int((~is_fisher).sum()))


def _fit_part(values: Field, classes: Sequence[int], sign: int) -> tuple[np.ndarray, ...]:
    upper = values[:, :UPPER_ROWS] + sign * upside_down(values)[:, :UPPER_ROWS]
    eifi = EiFi(FEATURES, FEATURES, n_components=SUBSPACE)
    eifi.fit(upper.reshape(len(upper), -1), classes)
    halves = eifi.components_.reshape(-1, UPPER_ROWS, *INPUT_SHAPE[1:])
    whole = np.concatenate([halves, sign * upside_down(halves)], axis=1)
    rank = np.r_[: eifi.n_eigen_, : eifi.n_fisher_]
    is_fisher = np.arange(len(rank)) >= eifi.n_eigen_
    return whole.reshape(len(whole), -1), eifi.components_ @ eifi.mean_, is_fisher, rank
