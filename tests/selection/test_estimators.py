import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from knuckleid.recognition.eifi import EiFi
from knuckleid.recognition.selection import GWO, MMBOA

SELECTORS = [MMBOA(3, population=8), GWO(40, population=8)]


@parametrize_with_checks([EiFi(), *SELECTORS])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # one check skips itself without this
    check(estimator)


@pytest.mark.parametrize("selector", [MMBOA(10, random_state=0), GWO(1000, random_state=0)])
def test_works_in_a_pipeline(selector):
    X, y = make_blobs(90, 40, centers=6, cluster_std=3, random_state=0)
    pipeline = make_pipeline(EiFi(10, 5), selector, KNeighborsClassifier(1))
    assert cross_val_score(pipeline, X, y, cv=3).mean() > 0.8
    names = pipeline.fit(X, y)[:-1].get_feature_names_out()
    assert 0 < len(names) == selector.support_.sum() < 15


def test_cost_is_the_cross_validated_error_of_the_mask():
    X, y = make_blobs(60, 10, centers=6, cluster_std=8, random_state=0)
    selector = MMBOA(3, cv=3, feature_cost=0, max_features=4, random_state=0).fit(X, y)
    accuracy = cross_val_score(KNeighborsClassifier(1), selector.transform(X), y, cv=3).mean()
    assert selector.cost_ == pytest.approx(1 - accuracy)
    assert selector.support_.sum() <= 4


@pytest.mark.parametrize(
    ("selector", "message"),
    [(MMBOA(mp=2), "mp=2"), (MMBOA(0), "generations == 0"), (GWO(max_features=0), "max_features")],
)
def test_errors_quote_the_bad_value(selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(np.eye(4), [0, 0, 1, 1])
