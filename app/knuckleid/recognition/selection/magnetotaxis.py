"""MMBOA_mr, the magnetotactic bacteria search of Jayapriya and Umamaheswari (2022).

Equation numbers are the paper's. docs/paper.md lists where they had to be interpreted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from knuckleid.recognition.selection.search import (
    POPULATION,
    Cells,
    Costs,
    OnGeneration,
    Run,
    Selection,
    SelectionProblem,
)

GENERATIONS = 100
REPLACEMENT_CHANCE = 0.5


@dataclass(frozen=True)
class Magnetism:
    """The constants of the paper's table 1."""

    c1: float = 1.5  # how much the distance between two cells damps their energy
    c2: float = 0.5  # how much a random distance does
    mp: float = 0.6  # the chance that a coordinate migrates from another cell
    field: float = 1.0  # B, which divides energy into moment

    def __post_init__(self) -> None:
        # Distances reach -1, so from c2 = 1 on, equation 7 could divide by zero.
        if not (self.c1 >= 0 and 0 <= self.c2 < 1 and 0 <= self.mp <= 1 and self.field > 0):
            raise ValueError(f"Expected c1 >= 0, 0 <= c2 < 1, 0 <= mp <= 1, field > 0; got {self}.")


PUBLISHED = Magnetism()


def mmboa(
    problem: SelectionProblem,
    generations: int = GENERATIONS,
    *,
    population: int = POPULATION,
    magnetism: Magnetism = PUBLISHED,
    seed: int | None = 0,
    progress: OnGeneration | None = None,
) -> Selection:
    """A generation costs about 2.25 evaluations a cell."""
    search = Run(problem, seed, progress)
    rng = search.rng
    cells, _ = search.start(population)
    for generation in range(1, generations + 1):
        distances = interaction_distances(cells, rng)
        energies = interaction_energies(distances, magnetism, rng)
        moved = generate_moments(cells, energies, magnetism, rng)
        leader = moved[search.evaluate(moved).argmin()]
        cells = regulate_moments(moved, leader, magnetism, rng)
        costs = search.evaluate(cells)
        replaced = choose_replaced(costs, rng)
        # Equation 12 as printed is never positive, which would keep no feature at all.
        cells[replaced] = search.fresh_cells(len(replaced))
        costs[replaced] = search.evaluate(cells[replaced])
        cells[costs.argmax()] = search.best_cell
        search.end_generation(generation / generations)
    return search.result()


def interaction_distances(cells: Cells, rng: Generator) -> Cells:
    """Equation 6: each cell less a random one."""
    return cells - cells[rng.integers(len(cells), size=len(cells))]


def interaction_energies(distances: Cells, magnetism: Magnetism, rng: Generator) -> Cells:
    """Equation 7."""
    lengths = np.linalg.norm(distances, axis=1, keepdims=True)
    damping = 1 + magnetism.c1 * lengths + magnetism.c2 * _random_entries(distances, rng)
    damped: Cells = distances / damping
    return damped * damped * damped  # NumPy's ** 3 calls pow(), which is many times slower


def generate_moments(cells: Cells, energies: Cells, magnetism: Magnetism, rng: Generator) -> Cells:
    """Equations 8 and 9: each coordinate moves by a random part of a random moment."""
    moments = energies / magnetism.field
    return (cells + _random_entries(moments, rng) * rng.random(cells.shape)).clip(0, 1)


def regulate_moments(cells: Cells, leader: Cells, magnetism: Magnetism, rng: Generator) -> Cells:
    """Equations 10 and 11: each coordinate comes from a random cell, or nears the leader's."""
    migrates = rng.random(cells.shape) < magnetism.mp
    migrated = np.take_along_axis(cells, rng.integers(len(cells), size=cells.shape), axis=0)
    attracted = cells + (leader - cells) * rng.random(cells.shape)
    return np.where(migrates, migrated, attracted)


def choose_replaced(costs: Costs, rng: Generator) -> NDArray[np.intp]:
    """Equations 12 and 13: some of the worse half make way, and the others stay."""
    worse_half = np.argsort(costs, kind="stable")[(len(costs) + 1) // 2 :]
    return worse_half[rng.random(len(worse_half)) < REPLACEMENT_CHANCE]


def _random_entries(matrix: Cells, rng: Generator) -> Cells:
    return matrix.take(rng.integers(matrix.size, size=matrix.shape))
