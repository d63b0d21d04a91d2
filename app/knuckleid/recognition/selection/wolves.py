"""The binary grey wolf optimiser of Emary, Zawbaa and Hassanien (2016), in its second form."""

import numpy as np
from numpy.random import Generator

from knuckleid.recognition.arrays import Mask
from knuckleid.recognition.selection.search import (
    KEEP,
    POPULATION,
    Cells,
    Costs,
    OnGeneration,
    Run,
    Selection,
    SelectionProblem,
)

EVALUATIONS = 11_300  # what MMBOA_mr spends with the published parameters
LEADERS = 3  # alpha, beta and delta
STEEPNESS = 10  # of the sigmoid that turns a position into the chance of keeping a feature


def gwo(
    problem: SelectionProblem,
    evaluations: int = EVALUATIONS,
    *,
    population: int = POPULATION,
    seed: int | None = 0,
    progress: OnGeneration | None = None,
) -> Selection:
    """Spends exactly so many evaluations, so that it can be given another search's budget."""
    search = Run(problem, seed, progress)
    cells, costs = search.start(min(population, evaluations))
    wolves = problem.masks(cells)
    leaders, leader_costs = _best(wolves, costs)
    while (left := evaluations - search.evaluations) > 0:
        cells = hunt(wolves[:left], leaders, 2 * left / evaluations, search.rng)
        wolves, costs = problem.masks(cells), search.evaluate(cells)
        leaders, leader_costs = _best(np.vstack([leaders, wolves]), np.append(leader_costs, costs))
        search.end_generation(search.evaluations / evaluations)
    return search.result()


def hunt(wolves: Mask, leaders: Mask, reach: float, rng: Generator) -> Cells:
    """Move each wolf to the mean of three points, one near each leader. `reach` falls from 2."""
    prey = leaders[:, None].astype(np.float32)
    pull, step = rng.random((2, len(leaders), *wolves.shape), np.float32)
    targets = prey - reach * (2 * step - 1) * np.abs(2 * pull * prey - wolves)
    chances = 1 / (1 + np.exp(-STEEPNESS * (targets.mean(axis=0) - KEEP)))
    # Above KEEP exactly where the draw keeps the feature, and higher where it does so clearly.
    return np.asarray(KEEP + (chances - rng.random(wolves.shape)) / 2)


def _best(wolves: Mask, costs: Costs) -> tuple[Mask, Costs]:
    order = np.argsort(costs, kind="stable")[:LEADERS]
    return wolves[order], costs[order]
