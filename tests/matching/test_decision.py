import math

import pytest
import scipy.stats

from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.decision import Comparison, decide
from knuckleid.recognition.matching.fusion import fused
from tests.matching.galleries import crop


@pytest.mark.parametrize(
    ("scores", "subject"),
    [
        ([], None),
        ([4.9], None),
        ([5.1], 0),
        ([5.1, 2.0], 0),
        ([5.1, 2.5], None),  # no clear lead
        ([1.0, 30], 1),
        ([30, 6], 0),  # a stranger's luck does not lock the right person out
        ([30, 12], None),  # two people are at the door, or one is enrolled twice
    ],
)
def test_who_is_let_in_at_a_threshold_of_five(scores, subject):
    confirmed = [Comparison(key, key, score, 0, 0) for key, score in enumerate(scores)]
    decision = decide(confirmed, rate=1e-3, comparisons=100)
    assert decision.threshold == pytest.approx(5)
    assert decision.subject == subject


def test_a_subject_is_no_rival_to_itself():
    decision = decide([Comparison(7, 1, 20, 0, 0), Comparison(7, 2, 21, 0, 0)], 1e-3, 2)
    assert decision.subject == 7
    assert [each.sample_id for each in decision.candidates] == [2]


def fused_scores(crops, scores, samples):
    confirmed = [Comparison(0, 0, score, 0, knuckle) for knuckle, score in enumerate(scores)]
    return [each.score for each in fused([list(map(Probe, crops))], confirmed, samples)]


def test_different_fingers_are_fused_by_fishers_method():
    scores, samples = [4.0, 3.0, 2.5], 4
    chance = scipy.stats.combine_pvalues([samples * 10**-score for score in scores]).pvalue
    result = fused_scores([crop(0, 0), crop(1, 0), crop(2, 0)], scores, samples)
    assert result == [pytest.approx(-math.log10(chance / samples))]


def test_shots_of_one_finger_are_not_added_up():
    assert fused_scores([crop(0, shot) for shot in range(4)], [3.0] * 4, samples=1) == []
