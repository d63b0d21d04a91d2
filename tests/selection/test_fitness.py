import numpy as np
import pytest
from scipy.spatial.distance import cosine
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsClassifier

from knuckleid.recognition.selection import MarginFitness, NeighbourFitness

MASKS = np.random.default_rng(0).random((20, 16)) < 0.5


def test_accuracies_are_those_of_scikit_learn_even_far_from_the_origin():
    X, y = make_blobs(500, 16, centers=10, cluster_std=6, random_state=0)
    X += 10_000
    references, probes = (X[:200], y[:200]), (X[200:], y[200:])
    expected = [
        KNeighborsClassifier(1).fit(X[:200, mask], y[:200]).score(X[200:, mask], y[200:])
        for mask in MASKS
    ]
    assert list(NeighbourFitness(references, probes).accuracies(MASKS)) == expected
    costs = NeighbourFitness(references, probes, feature_cost=0.5)(MASKS)
    assert costs == pytest.approx(1 - np.array(expected) + MASKS.sum(axis=1) / 32)


def test_without_probes_a_reference_is_not_its_own_neighbour():
    X, y = make_blobs(300, 16, centers=10, cluster_std=6, random_state=0)
    expected = [KNeighborsClassifier(1).fit(X[:, mask], y).score(None, y) for mask in MASKS]
    assert list(NeighbourFitness((X, y)).accuracies(MASKS)) == expected


@pytest.mark.parametrize("shape", [(7, 16), (7, 5, 16)], ids=["one view", "a view a candidate"])
def test_margins_are_differences_of_masked_cosines(shape):
    rng = np.random.default_rng(1)
    probes, references = rng.normal(size=shape), rng.normal(size=(30, 16))
    candidates = rng.integers(30, size=(7, 5))
    fitness = MarginFitness(probes, references, candidates, np.tile(np.arange(5) < 2, (7, 1)), 0.1)

    def margin(mask, probe):
        views = np.broadcast_to(probes[probe], (5, 16))
        pairs = zip(views, references[candidates[probe]], strict=True)
        distances = [cosine(view[mask], reference[mask]) for view, reference in pairs]
        return min(distances[2:]) - min(distances[:2])

    expected = np.array([[margin(mask, probe) for probe in range(7)] for mask in MASKS])
    assert fitness.margins(MASKS) == pytest.approx(expected, abs=1e-5)
    assert fitness(MASKS) == pytest.approx(np.log2(1 + np.exp(-10 * expected)).mean(1), rel=1e-4)
