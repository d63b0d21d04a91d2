import numpy as np
import pytest

from knuckleid.recognition.selection import (
    NeighbourFitness,
    SelectionProblem,
    gwo,
    mmboa,
)

USEFUL, FEATURES = 8, 60
SEARCHES = {
    "mmboa": lambda problem, **options: mmboa(problem, 30, **options),
    "gwo": lambda problem, **options: gwo(problem, 3410, **options),
}
each_search = pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)


def planted(seed):
    """Fitness, and the same on fresh probes. Only the first few features know the class."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 1.5, (20, FEATURES)) * (np.arange(FEATURES) < USEFUL)

    def draw(count):
        labels = np.arange(count) % len(centres)
        return centres[labels] + rng.normal(size=(count, FEATURES)), labels

    references = draw(40)
    return NeighbourFitness(references, draw(200), 0.05), NeighbourFitness(references, draw(400))


def ones_count(masks):
    return masks.sum(axis=1).astype(float)


@each_search
@pytest.mark.parametrize("seed", range(3))
def test_beats_random_search_at_an_equal_budget(search, seed):
    fitness, held_out = planted(seed)
    problem = SelectionProblem(fitness, FEATURES)
    found = search(problem, seed=seed)
    random_masks = np.random.default_rng(seed).random((found.evaluations, FEATURES)) > 0.5
    costs = fitness(random_masks)
    assert found.cost < costs.min()
    ours, theirs = held_out.accuracies(np.array([found.mask, random_masks[costs.argmin()]]))
    assert ours > theirs
    assert found.mask[:USEFUL].mean() > 2 * found.mask[USEFUL:].mean()


@each_search
def test_reports_the_best_mask_that_it_scored_and_counts_them(search):
    fitness, scored = planted(0)[0], []

    def watched(masks):
        scored.extend(fitness(masks))
        return np.array(scored[-len(masks) :])

    found = search(SelectionProblem(watched, FEATURES))
    assert found.evaluations == len(scored)
    assert found.cost == min(scored) == found.convergence[-1] == fitness(found.mask[None])[0]
    assert found.convergence == sorted(found.convergence, reverse=True)


@each_search
def test_the_seed_fixes_the_result(search):
    problem = SelectionProblem(lambda masks: np.sin(masks @ np.sqrt(np.arange(FEATURES))), FEATURES)
    first, again, other = (search(problem, seed=seed).mask for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@each_search
def test_masks_keep_between_one_feature_and_the_cap(search):
    assert search(SelectionProblem(ones_count, 5)).mask.sum() == 1
    assert (
        search(SelectionProblem(lambda masks: -ones_count(masks), 40, max_features=7)).mask.sum()
        == 7
    )


@each_search
def test_a_seed_mask_is_not_lost(search):
    needle = np.arange(200) % 7 == 0
    problem = SelectionProblem(lambda masks: 1.0 - (masks == needle).all(axis=1), 200, 50, [needle])
    assert np.array_equal(search(problem).mask, needle)


@each_search
def test_progress_rises_to_one_and_can_cancel(search):
    shares = []
    search(SelectionProblem(ones_count, 5), progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        search(SelectionProblem(ones_count, 5), progress=lambda share: share / 0)


def test_gwo_spends_its_budget_exactly():
    assert [gwo(SelectionProblem(ones_count, 5), budget).evaluations for budget in (2, 123)] == [
        2,
        123,
    ]
