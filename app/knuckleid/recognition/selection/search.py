"""What every search over feature masks shares: the problem, the bookkeeping and the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Mask

Costs = NDArray[np.float64]  # one a mask; lower is better
Cells = NDArray[np.float64]  # (cells, features); a cell keeps the features where it exceeds KEEP
Fitness = Callable[[Mask], Costs]
OnGeneration = Callable[[float], object]  # told the share done; raise to cancel

KEEP = 0.5
POPULATION = 50  # the paper's table 1


@dataclass(frozen=True)
class SelectionProblem:
    fitness: Fitness
    n_features: int
    max_features: int | None = None
    seeds: Sequence[Mask] = ()  # members of the first population; the result is never worse

    def masks(self, cells: Cells) -> Mask:
        """What each cell keeps: at least its highest coordinate, at most its highest few."""
        masks = cells > KEEP
        masks[np.arange(len(cells)), cells.argmax(axis=1)] = True
        if self.max_features is not None and self.max_features < self.n_features:
            ranked = np.argpartition(-cells, self.max_features, axis=1)
            np.put_along_axis(masks, ranked[:, self.max_features :], False, axis=1)
        return masks


@dataclass(frozen=True)
class Selection:
    mask: Mask
    cost: float
    convergence: list[float]  # the best cost so far: at the start, then after each generation
    evaluations: int


class Run:
    """One run. Counts the evaluations, and keeps the best cell ever seen."""

    def __init__(
        self, problem: SelectionProblem, seed: int | None, progress: OnGeneration | None
    ) -> None:
        self.problem = problem
        self.rng = np.random.default_rng(seed)
        self.evaluations = 0
        self.best_cell = np.zeros(problem.n_features)
        self.best_cost = np.inf
        self._progress = progress
        self._convergence: list[float] = []

    def fresh_cells(self, count: int) -> Cells:
        return self.rng.random((count, self.problem.n_features))

    def start(self, population: int) -> tuple[Cells, Costs]:
        """The first population and its costs: the seeds, then random cells."""
        cells = self.fresh_cells(max(population, len(self.problem.seeds)))
        for cell, mask in zip(cells, self.problem.seeds, strict=False):
            cell[:] = KEEP * (cell + mask)
        costs = self.evaluate(cells)
        self._convergence.append(self.best_cost)
        return cells, costs

    def evaluate(self, cells: Cells) -> Costs:
        if not len(cells):
            return np.empty(0)
        costs = self.problem.fitness(self.problem.masks(cells))
        self.evaluations += len(cells)
        best = costs.argmin()
        if costs[best] < self.best_cost:
            self.best_cell, self.best_cost = cells[best].copy(), float(costs[best])
        return costs

    def end_generation(self, share_done: float) -> None:
        self._convergence.append(self.best_cost)
        if self._progress:
            self._progress(share_done)

    def result(self) -> Selection:
        mask = self.problem.masks(self.best_cell[None])[0]
        return Selection(mask, self.best_cost, self._convergence, self.evaluations)
