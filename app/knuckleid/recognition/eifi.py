"""EiFi: Eigen (PCA) and Fisher (LDA) features side by side, as one linear map."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knuckleid.recognition.arrays import Matrix

FLOATS = (np.float64, np.float32)  # float32 stays float32; everything else becomes float64
# A share of the largest variance. Directions under it hold rounding errors, not data.
NEGLIGIBLE = 1e-9
# A share of the total scatter: enough to make a singular problem definite, and no more.
TRACE = 1e-6
# Only the subspace matters, not each late direction in it, and two passes find the subspace.
POWER_ITERATIONS = 2


class EiFi(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Project onto the leading Eigen and Fisher directions: `(X - mean_) @ components_.T`.

    Each block is scaled to a total variance of one, so that neither drowns the other. Data with
    too few rows or columns gives fewer features than were asked for.

    Parameters
    ----------
    n_eigen, n_fisher
        How many features of each kind. Only the first (classes - 1) Fisher features tell the
        training classes apart; later ones are whitened directions, which still serve new classes.
    n_components
        The size of the PCA subspace in which LDA works.
    whitening
        Eigen features are divided by their deviation to this power: 0 is plain PCA, 1 is white.
    shrinkage
        How far the within-class scatter is pulled towards a sphere, from 0 to 1.
    random_state
        Seeds the randomised PCA that large inputs get.

    Attributes
    ----------
    mean_, components_
        The map. The first `n_eigen_` rows are Eigen directions and the other `n_fisher_` Fisher
        directions, each block with its strongest first.
    """

    def __init__(
        self,
        n_eigen: int = 300,
        n_fisher: int = 300,
        *,
        n_components: int = 600,
        whitening: float = 0.5,
        shrinkage: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        self.n_eigen = n_eigen
        self.n_fisher = n_fisher
        self.n_components = n_components
        self.whitening = whitening
        self.shrinkage = shrinkage
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        rows, labels = validate_data(self, X, y, dtype=FLOATS, ensure_min_samples=2)
        check_classification_targets(labels)
        self.mean_, axes, variances = self._principal_axes(rows)
        coordinates = (rows @ axes.T - self.mean_ @ axes.T).astype(np.float64)

        eigen = np.diag(variances ** (-self.whitening / 2))[: self.n_eigen]
        fisher = _fisher_directions(coordinates[:, : self.n_components], labels, self.shrinkage)
        blocks = eigen, fisher[: self.n_fisher]
        self.n_eigen_, self.n_fisher_ = map(len, blocks)
        self.components_ = np.vstack([_scaled(block, axes, variances) for block in blocks])
        return self

    def transform(self, X: ArrayLike) -> Matrix:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=FLOATS, reset=False)
        return np.asarray((rows - self.mean_) @ self.components_.T)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        blocks = {"eigen": self.n_eigen_, "fisher": self.n_fisher_}
        return np.array([f"{kind}{i}" for kind, n in blocks.items() for i in range(n)], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_parameters(self) -> None:
        check_scalar(self.n_eigen, "n_eigen", Integral, min_val=0)
        check_scalar(self.n_fisher, "n_fisher", Integral, min_val=0 if self.n_eigen else 1)
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_scalar(self.whitening, "whitening", Real, min_val=0, max_val=1)
        check_scalar(self.shrinkage, "shrinkage", Real, min_val=0, max_val=1)

    def _principal_axes(self, rows: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """The mean, the axes that hold any variance, and that variance."""
        if (rows == rows[0]).all():
            raise ValueError(f"All {len(rows)} rows of X are equal, so it has no directions.")
        count = min(max(self.n_components, self.n_eigen), *rows.shape)
        solver = "randomized" if min(rows.shape) > 2 * count else "full"
        pca = PCA(
            count,
            svd_solver=solver,
            iterated_power=POWER_ITERATIONS,
            power_iteration_normalizer="LU",
            random_state=self.random_state,
        ).fit(rows)
        is_real = pca.explained_variance_ > NEGLIGIBLE * pca.explained_variance_[0]
        return pca.mean_, pca.components_[is_real], pca.explained_variance_[is_real]


def _fisher_directions(coordinates: Matrix, labels: NDArray[Any], shrinkage: float) -> Matrix:
    """Rows that maximise between-class over within-class scatter, the best first."""
    _, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sums = np.zeros((len(sizes), coordinates.shape[1]))
    np.add.at(sums, class_of, coordinates)
    total = coordinates.T @ coordinates
    between = (sums.T / sizes) @ sums
    within = total - between

    identity = np.eye(len(total))
    shrunk = (1 - shrinkage) * within + shrinkage * within.diagonal().mean() * identity
    # On the left, the trace puts the directions past (classes - 1) in a repeatable order. On the
    # right, it stands in for the scatter that classes of a single sample do not have.
    _, directions = scipy.linalg.eigh(
        between + TRACE * total, shrunk + TRACE * total.diagonal().mean() * identity
    )
    return np.asarray(directions.T[::-1])


def _scaled(block: Matrix, axes: Matrix, variances: Matrix) -> Matrix:
    """Directions among the principal axes, as directions of the input with unit total variance."""
    used = block.shape[1]
    deviation = np.sqrt((block**2 @ variances[:used]).sum())
    return np.asarray((block / deviation).astype(axes.dtype) @ axes[:used])
