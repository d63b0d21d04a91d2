"""EiFi's Eigen and Fisher directions, from principal axes and scatter matrices."""

from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Matrix

# A share of the total scatter: enough to make a singular problem definite, and no more.
TRACE = 1e-6
WHITENING, SHRINKAGE = 0.5, 0.1


class Scatter(NamedTuple):
    """Sums of outer products: of the rows, and of each row's class mean in its place."""

    total: Matrix
    between: Matrix


class Subspace(NamedTuple):
    """Principal axes, the strongest first. Each block of directions has unit total variance."""

    axes: Matrix
    variances: Matrix

    def eigen(self, count: int, whitening: float = WHITENING) -> Matrix:
        return self._scaled(np.diag(self.variances ** (-whitening / 2))[:count])

    def fisher(self, count: int, scatter: Scatter, shrinkage: float = SHRINKAGE) -> Matrix:
        """Those with most between-class over within-class scatter, given along the first axes."""
        total, between = scatter
        within, identity = total - between, np.eye(len(total))
        shrunk = (1 - shrinkage) * within + shrinkage * within.diagonal().mean() * identity
        # On the left, the trace puts the directions past (classes - 1) in a repeatable order. On
        # the right, it stands in for the scatter that classes of a single sample do not have.
        _, directions = scipy.linalg.eigh(
            between + TRACE * total, shrunk + TRACE * total.diagonal().mean() * identity
        )
        return self._scaled(directions.T[::-1][:count])

    def _scaled(self, block: Matrix) -> Matrix:
        """Directions among the axes, as directions of the input."""
        used = block.shape[1]
        deviation = np.sqrt((block**2 @ self.variances[:used]).sum())
        return np.asarray((block / deviation).astype(self.axes.dtype) @ self.axes[:used])


def scatter_of(rows: Matrix, labels: NDArray[Any]) -> Scatter:
    """About zero, not about the mean."""
    _, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), rows.shape[1]), rows.dtype)
    for row, label in zip(rows, class_of, strict=True):  # several times as fast as np.add.at
        sums[label] += row
    return Scatter(rows.T @ rows, (sums.T / sizes.astype(rows.dtype)) @ sums)
