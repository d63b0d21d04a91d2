"""Each step of the searches against a small case worked out from its equation."""

import numpy as np
import pytest

from knuckleid.recognition.selection import Magnetism
from knuckleid.recognition.selection.magnetotaxis import (
    choose_replaced,
    generate_moments,
    interaction_distances,
    interaction_energies,
    regulate_moments,
)
from knuckleid.recognition.selection.wolves import hunt

CELLS = np.array([[0.9, 0.6], [0.6, 0.2]])


class Draws:
    """A random generator whose draws are given, in the order in which the step asks for them."""

    def __init__(self, *draws):
        self._draws = iter(draws)

    def random(self, size, dtype=None):
        return np.reshape(next(self._draws), size)

    def integers(self, high, size):
        draw = self.random(size)
        assert draw.max() < high
        return draw


def test_distance_is_to_a_random_cell():
    distances = interaction_distances(CELLS, Draws([1, 0]))
    assert distances == pytest.approx(np.array([[0.3, 0.4], [-0.3, -0.4]]))


def test_energy_is_the_cube_of_a_damped_distance():
    distances = np.array([[0.3, 0.4], [-0.6, -0.8]])  # of lengths 0.5 and 1
    energies = interaction_energies(distances, Magnetism(), Draws([1, 3, 0, 2]))
    expected = [
        [(0.3 / (1 + 0.75 + 0.2)) ** 3, (0.4 / (1 + 0.75 - 0.4)) ** 3],
        [(-0.6 / (1 + 1.5 + 0.15)) ** 3, (-0.8 / (1 + 1.5 - 0.3)) ** 3],
    ]
    assert energies == pytest.approx(np.array(expected))


def test_moments_move_a_cell_but_not_out_of_the_cube():
    energies = np.array([[0.2, 0.8], [-0.4, -1.0]])
    draws = Draws([1, 2, 0, 3], [0.5, 0.5, 0.25, 1])
    moved = generate_moments(CELLS, energies, Magnetism(field=2), draws)
    # 0.9 + 0.4 / 2 is clipped, 0.6 - 0.2 / 2, 0.6 + 0.1 / 4, and 0.2 - 0.5 is clipped
    assert moved == pytest.approx(np.array([[1, 0.5], [0.625, 0]]))


def test_regulation_migrates_below_mp_and_nears_the_leader_above():
    draws = Draws([0.59, 0.61, 0.61, 0.59], [1, 1, 0, 0], [0.5, 0.5, 0.25, 0.5])
    regulated = regulate_moments(CELLS, np.array([1.0, 0.0]), Magnetism(), draws)
    # the other cell's 0.6, half way from 0.6 to 0, a quarter from 0.6 to 1, the other cell's 0.6
    assert regulated == pytest.approx(np.array([[0.6, 0.3], [0.7, 0.6]]))


def test_only_the_worse_half_may_be_replaced():
    costs = np.array([0.9, 0.1, 0.5, 0.2, 0.7, 0.3])
    assert list(choose_replaced(costs, Draws([0.49, 0.51, 0.0]))) == [2, 0]


def test_a_wolf_keeps_a_feature_with_the_sigmoid_of_its_mean_target():
    wolves, leaders = np.array([[False], [False]]), np.array([[True], [True], [False]])
    # C = 1 and A = 0.1, so the targets are 0.9, 0.9 and 0, and the chance is sigmoid(1) = 0.731.
    draws = Draws([0.5] * 6 + [0.55] * 6, [0.73, 0.732])
    assert (hunt(wolves, leaders, 1, draws) > 0.5).tolist() == [[True], [False]]
