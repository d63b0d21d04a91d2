import numpy as np
import pytest

from knuckleid.anatomy import Position, Side
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.tiles import ZERO
from knuckleid.recognition.matching import nearest_hands
from knuckleid.recognition.matching.hand_search import rank_hands
from knuckleid.recognition.matching.index import MISSING, VectorIndex
from tests.matching.galleries import crop

MODEL = FeatureModel.builtin()
RIGHT = Position.of_hand(Side.RIGHT)
CROWD = 3 * nearest_hands.FIRST_PASS.fewest
PROBES = [Probe(crop(finger, 1), position) for finger, position in enumerate(RIGHT)]


def index_of(positions, subjects):
    index = VectorIndex(MODEL.dimensions)
    vectors = np.ones((len(positions), MODEL.dimensions), np.int8)
    index.add(range(len(positions)), subjects, vectors, positions)
    return index


@pytest.fixture
def crowd():
    """Subject 0's right hand, among others whose every feature is drawn from real fingers'."""
    own = MODEL.vectors([crop(finger, 0) for finger in range(16)])
    others = np.random.default_rng(0).permuted(own.repeat(CROWD // 4, axis=0), axis=0)
    ids = np.arange(4 * (1 + CROWD))
    index = VectorIndex(MODEL.dimensions)
    index.add(ids, ids // 4, np.vstack([own[:4], others]), RIGHT * (1 + CROWD))
    return index


def test_samples_are_grouped_into_the_pictures_that_they_came_from():
    hands = index_of([2, 3, 5, 3, 4, 0, 7, 10, 5], [1] * 8 + [2]).samples.hands
    no = MISSING
    assert hands[Side.RIGHT].rows.tolist() == [[0, 1, no, 2], [no, 3, 4, no], [no, no, no, 8]]
    assert hands[Side.LEFT].rows.tolist() == [[6, no, no, 7]]


def test_a_hand_is_found_in_a_crowd_also_when_fingers_are_missing(crowd):
    assert rank_hands(MODEL, PROBES, crowd.samples)[0] == (0, ((0, 0), (1, 1), (2, 2), (3, 3)))
    crowd.remove([0])
    assert rank_hands(MODEL, PROBES[:3], crowd.samples)[0] == (0, ((1, 1), (2, 2)))


def test_a_hand_that_shares_no_finger_with_the_probe_is_not_listed():
    assert rank_hands(MODEL, PROBES[:2], index_of([4, 5, 7], [1, 1, 1]).samples) == []


def test_the_first_pass_gives_the_largest_product_at_its_shifts(crowd):
    hands, query = crowd.samples.hands[Side.RIGHT], PROBES[2].queries(MODEL, 0)
    levels = query.T[nearest_hands.LIKELY_SHIFTS[:30]].copy().view(np.uint8).astype(int) - ZERO
    expected = np.zeros(hands.rows.shape)
    expected[:, 2] = (hands.table.vectors[hands.rows[:, 2]].view(np.int8) @ levels.T).max(axis=1)
    found = nearest_hands._at_likely_shifts({2: query}, hands, 30)
    np.testing.assert_array_equal(found, expected.clip(0))


def test_a_removed_vector_is_wiped_and_its_row_is_dropped_when_the_table_moves():
    index = index_of(RIGHT, [1] * 4)
    index.remove([1])
    assert not index.samples.hands[Side.RIGHT].table.vectors[1].any()
    index.add(range(4, 12), [2] * 8, np.ones((8, MODEL.dimensions), np.int8), RIGHT * 2)
    assert index.samples.ids.tolist() == [0, *range(2, 12)]
    assert index.samples.hands[Side.RIGHT].rows[0].tolist() == [0, MISSING, 1, 2]
