"""EiFi: Eigen (PCA) and Fisher (LDA) features side by side, as one linear map."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from knuckleid.recognition.arrays import Matrix
from knuckleid.recognition.features.subspaces import SHRINKAGE, WHITENING, Subspace, scatter_of

FLOATS = (np.float64, np.float32)  # float32 stays float32; everything else becomes float64
# A share of the largest variance. Directions under it hold rounding errors, not data.
NEGLIGIBLE = 1e-9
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
        whitening: float = WHITENING,
        shrinkage: float = SHRINKAGE,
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

        subspace = Subspace(axes, variances)
        scatter = scatter_of(coordinates[:, : self.n_components], labels)
        blocks = (
            subspace.eigen(self.n_eigen, self.whitening),
            subspace.fisher(self.n_fisher, scatter, self.shrinkage),
        )
        self.n_eigen_, self.n_fisher_ = map(len, blocks)
        self.components_ = np.vstack(blocks)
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
