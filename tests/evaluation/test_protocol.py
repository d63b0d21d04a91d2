from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.evaluation.protocol import Protocol, genuine_pairs, impostor_pairs

subjects = st.lists(st.integers(0, 5), max_size=12).map(lambda it: np.array(sorted(it), np.intp))


def protocol(images_each, enrol=None, probe_from=None):
    dataset = SimpleNamespace(subject_of=np.arange(4).repeat(images_each))
    chosen = Protocol.for_dataset(dataset, enrol, probe_from, 100, 0)
    return chosen.enrol, chosen.probe_from


def test_defaults_leave_images_to_probe_with():
    assert [protocol(12), protocol(3), protocol(2)] == [(3, 4), (2, 3), (1, 2)]
    assert protocol(12, enrol=6) == (6, 7)
    assert [protocol(12, probe_from=7), protocol(12, probe_from=3)] == [(3, 7), (2, 3)]


def test_impossible_splits_are_explained():
    with pytest.raises(UnusableDataError, match="overlap the 6 enrolled"):
        protocol(12, enrol=6, probe_from=6)
    with pytest.raises(UnusableDataError, match="no subject has more than 5"):
        protocol(5, enrol=5)


@settings(derandomize=True, deadline=None, database=None)
@given(subjects, subjects, st.integers(1, 150))
def test_pairs_are_all_the_genuine_and_distinct_impostors(probes, references, most):
    is_same = probes[:, None] == references
    assert np.array_equal(genuine_pairs(probes, references), np.nonzero(is_same))
    drawn = impostor_pairs(probes, references, most, np.random.default_rng(0))
    assert not is_same[drawn].any()
    assert len(set(zip(*drawn, strict=True))) == len(drawn[0]) == min(most, (~is_same).sum())
