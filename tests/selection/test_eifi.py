import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from knuckleid.recognition.eifi import EiFi


def blobs(rows=120, columns=12, classes=4):
    return make_blobs(rows, columns, centers=classes, cluster_std=4, random_state=0)


def correlations(first, second):
    return np.abs([np.corrcoef(a, b)[0, 1] for a, b in zip(first.T, second.T, strict=True)])


def test_blocks_are_scikit_learns_pca_and_lda():
    X, y = blobs()
    features = EiFi(5, 3, shrinkage=0).fit_transform(X, y)
    assert correlations(features[:, :5], PCA(5).fit_transform(X)) == pytest.approx(1)
    lda = LinearDiscriminantAnalysis().fit_transform(X, y)
    assert correlations(features[:, 5:], lda) == pytest.approx(1, abs=1e-4)


def test_is_one_linear_map_whose_blocks_are_scaled_alike():
    X, y = blobs()
    eifi = EiFi(5, 3).fit(X, y)
    features = (X - eifi.mean_) @ eifi.components_.T
    assert features == pytest.approx(eifi.transform(X))
    variances = features.var(axis=0, ddof=1)
    assert [variances[:5].sum(), variances[5:].sum()] == pytest.approx([1, 1])
    assert list(eifi.get_feature_names_out()[4:6]) == ["eigen4", "fisher0"]


@pytest.mark.parametrize("whitening", [0, 0.5, 1])
def test_whitening_evens_out_the_eigen_features(whitening):
    X, y = blobs()
    deviations = EiFi(5, 0, whitening=whitening).fit_transform(X, y).std(axis=0)
    plain = PCA(5).fit_transform(X).std(axis=0)
    assert deviations / deviations[0] == pytest.approx((plain / plain[0]) ** (1 - whitening))


@pytest.mark.parametrize("labels", [[0, 0, 0, 1, 1, 1], [0, 1, 2, 3, 4, 5], [0, 0, 1, 2, 3, 4]])
def test_copes_with_two_classes_single_samples_and_few_rows(labels):
    X = np.random.default_rng(0).random((6, 500), np.float32)
    eifi = EiFi().fit(X, labels)
    assert (eifi.n_eigen_, eifi.n_fisher_) == (5, 5)
    assert eifi.components_.dtype == np.float32
    assert np.isfinite(eifi.components_).all()


def test_randomised_pca_finds_the_same_features_every_time():
    X, y = blobs(rows=200, columns=100)
    eifi = EiFi(3, 3, n_components=10)
    features = eifi.fit_transform(X, y)
    assert np.array_equal(features, eifi.fit_transform(X, y))
    exact = PCA(3, svd_solver="full").fit_transform(X)
    assert correlations(features[:, :3], exact) == pytest.approx(1, abs=1e-4)


def test_errors_name_the_cause():
    with pytest.raises(ValueError, match="shrinkage == 2"):
        EiFi(shrinkage=2).fit(*blobs())
    with pytest.raises(ValueError, match="rows of X are equal"):
        EiFi().fit(np.ones((4, 3)), [0, 0, 1, 1])
