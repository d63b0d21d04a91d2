import numpy as np
import pytest

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import POSES, Probe
from knuckleid.recognition.matching.index import VectorIndex
from knuckleid.recognition.matching.shortlist import QUICK, SCREENING, WIDE, shortlist
from tests.capture.pictures import turned
from tests.matching.galleries import crop

MODEL = FeatureModel.builtin()
FINGERS, CROWD = 20, 3000


@pytest.fixture(scope="module")
def vectors():
    """Fingers, in a crowd whose every feature is drawn from theirs."""
    own = MODEL.vectors([crop(finger, 0) for finger in range(FINGERS)])
    crowd = np.random.default_rng(0).permuted(own.repeat(CROWD // FINGERS, axis=0), axis=0)
    return np.vstack([own, crowd])


def listed(vectors, picture, round_):
    index = VectorIndex(MODEL.dimensions)
    index.add(range(len(vectors)), range(len(vectors)), vectors)
    entries = shortlist(MODEL, Probe(picture), index.samples, round_)
    assert len(entries) == round_.shortlist
    return {entry.subject: POSES[entry.pose] for entry in entries}


@pytest.mark.parametrize("turn", [0, 180])
def test_the_quick_round_finds_a_finger_either_way_up_in_a_crowd(vectors, turn):
    for finger in range(FINGERS):
        assert listed(vectors, turned(crop(finger, 0), turn), QUICK)[finger] == turn


@pytest.mark.parametrize("pose", POSES)
def test_the_wide_round_names_the_pose_that_undoes_a_turn(vectors, pose):
    assert listed(vectors, turned(crop(3, 0), -pose), WIDE)[3] == pose


def test_the_wide_round_finds_what_the_prefilter_loses(vectors):
    faint = vectors.copy()
    faint[3, : 4 * SCREENING.prefilter_words] = 0
    assert 3 not in listed(faint, crop(3, 0), QUICK)
    assert 3 in listed(faint, crop(3, 0), WIDE)
