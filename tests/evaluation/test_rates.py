import numpy as np
import pytest

from knuckleid.evaluation.intervals import Bootstrap, People
from knuckleid.evaluation.rates import Scores
from tests.evaluation.folders import pyeer_eer


def test_rates_of_a_small_case():
    curve = Scores(np.array([2.0, 5, 6, 7]), np.array([0.0, 1, 3, 4, 5])).curve()
    assert list(curve.false_accepts) == [1, 0.8, 0.6, 0.6, 0.4, 0.2, 0, 0, 0]
    assert list(curve.false_rejects) == [0, 0, 0, 0.25, 0.25, 0.25, 0.5, 0.75, 1]
    assert curve.crossing == (0.2, 0.25)
    assert [curve.false_rejects_at(rate) for rate in (0.6, 0.2, 0.19)] == [0, 0.25, 0.5]


def test_scores_that_do_not_overlap_have_no_errors():
    assert Scores(np.array([3.0, 4]), np.array([1.0, 2])).curve().eer == 0


def test_a_weight_counts_as_that_many_copies():
    rng = np.random.default_rng(0)
    scores, weights = rng.normal([[1], [0]], size=(2, 200)), rng.integers(4, size=(2, 200))
    assert (
        Scores(*scores).curve(*weights).eer == Scores(*map(np.repeat, scores, weights)).curve().eer
    )


@pytest.mark.parametrize("decimals", [1, 6], ids=["with ties", "without"])
@pytest.mark.parametrize("seed", range(5))
def test_eer_agrees_with_pyeer(decimals, seed):
    rng = np.random.default_rng(seed)
    genuine, impostor = (
        rng.normal(3, 1, 300).round(decimals),
        rng.normal(0, 1, 2000).round(decimals),
    )
    assert Scores(genuine, impostor).curve().eer == pytest.approx(pyeer_eer(genuine, impostor))


def test_errors_of_a_few_people_widen_the_interval():
    owners = np.arange(50).repeat(20)
    share = Bootstrap(50, seed=0).share
    bunched = share(owners < 2, People(owners, owners))
    spread = share(np.arange(1000) % 25 == 0, People(owners, owners))
    assert bunched.value == spread.value == 0.04
    assert bunched.high - bunched.low > 3 * (spread.high - spread.low)


def test_no_errors_are_no_certainty():
    owners = np.arange(1000) % 50
    estimate = Bootstrap(50, seed=0).share(np.zeros(1000, bool), People(owners, owners))
    assert (estimate.low, estimate.high) == pytest.approx((0, 1 - 0.025 ** (1 / 1000)))


def test_an_impostor_pair_is_drawn_once_for_each_copy_of_both_people():
    people = People(probe=np.array([0, 0, 1]), reference=np.array([0, 1, 2]))
    assert list(people.weights(np.array([2.0, 3, 0]))) == [2, 6, 0]
