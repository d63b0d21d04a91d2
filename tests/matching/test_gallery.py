from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching import template_cache
from knuckleid.recognition.matching.confirmation import pair_score
from knuckleid.recognition.matching.decision import IDENTIFY_RATE, VERIFY_RATE
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.matching.pairs import compare, references_of
from tests.matching.changes import OF_PROBES
from tests.matching.galleries import crop, enrolments, gallery_of, identify


@pytest.fixture(scope="module")
def gallery():
    return gallery_of(*enrolments(range(60)))


def test_the_enrolled_are_recognised_and_strangers_are_not(gallery):
    answers = [identify(gallery, crop(finger, 5)).subject for finger in range(40, 80)]
    assert answers == [*range(40, 60), *[None] * 20]


@pytest.mark.parametrize("change", ["upside down", "turned 10 degrees"])
def test_a_turned_finger_is_recognised(gallery, change):
    assert identify(gallery, OF_PROBES[change](crop(3, 5))).subject == 3


def test_the_decision_rests_on_the_pair_score(gallery):
    best = identify(gallery, crop(3, 5)).candidates[0]
    enrolled = crop(*divmod(best.sample_id, 2))
    assert best.score == pair_score(Probe(crop(3, 5)), Template.of(enrolled))


def test_the_threshold_grows_with_the_gallery_and_with_the_frames(gallery):
    one = identify(gallery_of(*enrolments([0], shots=1)), crop(0, 5))
    assert (one.subject, one.threshold) == (0, pytest.approx(3))
    frames = identify(gallery, *[crop(0, 5)] * 9)
    assert frames.threshold == pytest.approx(3 + np.log10(120 * 10))


def test_one_good_frame_is_enough_but_two_people_are_nobody(gallery):
    assert identify(gallery, crop(99, 0), crop(3, 5)).subject == 3
    assert identify(gallery, crop(4, 5), crop(3, 5)).subject is None


def test_a_knuckle_under_two_subjects_is_nobody():
    twins = gallery_of([crop(0, 0), crop(0, 1), crop(1, 0)], [1, 2, 3])
    assert identify(twins, crop(0, 5)).subject is None


def test_fingers_that_are_too_weak_alone_match_together():
    hand = gallery_of([crop(finger, 0) for finger in range(4)], [7] * 4)
    probes = [Probe(crop(finger, 1)) for finger in range(4)]
    best_alone = max(hand.identify([[p]], IDENTIFY_RATE).candidates[0].score for p in probes)
    strict = 10 ** -(best_alone + 1)
    assert all(hand.identify([[probe]], strict).subject is None for probe in probes)
    assert hand.identify([probes], strict).subject == 7
    assert hand.identify([[probe] for probe in probes], strict).subject == 7
    assert hand.identify([[Probe(crop(0, 1)) for _ in range(4)]], strict).subject is None


def test_verify_looks_at_the_claimed_subject_only(gallery):
    pictures = [[Probe(crop(0, 5))]]
    assert gallery.verify(pictures, 0, VERIFY_RATE).subject == 0
    assert gallery.verify(pictures, 1, VERIFY_RATE).subject is None
    unknown = gallery.verify(pictures, 999, VERIFY_RATE)
    assert (unknown.subject, unknown.candidates) == (None, ())


def test_a_subject_can_be_passed_over(gallery):
    assert gallery.identify([[Probe(crop(3, 5))]], IDENTIFY_RATE, exclude=3).subject is None


def test_compare_needs_no_gallery():
    references = references_of([Probe(crop(0, 0))])
    assert compare([Probe(crop(0, 1))], references, VERIFY_RATE).subject == 0
    assert compare([Probe(crop(1, 1))], references, VERIFY_RATE).subject is None


def test_additions_and_removals_hold_at_once():
    gallery = Matcher(FeatureModel.builtin(), lambda ids: {i: Template.of(crop(i, 0)) for i in ids})
    assert identify(gallery, crop(0, 5)).candidates == ()
    for finger in range(6):
        gallery.add([finger], [finger], gallery.model.vectors([crop(finger, 0)]))
        assert identify(gallery, crop(finger, 5)).subject == finger
        gallery.remove([finger - 2])
        assert identify(gallery, crop(max(finger - 2, 0), 5)).subject == (0 if finger < 2 else None)
    assert len(gallery) == 2


def test_a_sample_whose_template_is_gone_is_passed_over():
    gallery = Matcher(FeatureModel.builtin(), lambda ids: {})
    gallery.add([0], [0], gallery.model.vectors([crop(0, 0)]))
    assert identify(gallery, crop(0, 5)).subject is None


def test_searches_stay_right_while_the_gallery_changes(monkeypatch):
    monkeypatch.setattr(template_cache, "CAPACITY", 5)
    crops, subjects = enrolments(range(30), shots=1)
    gallery = gallery_of(crops, subjects)
    vectors = gallery.model.vectors(crops)

    def churn():
        for sample in list(range(10, 30)) * 10:
            gallery.remove([sample])
            gallery.add([sample], [sample], vectors[sample : sample + 1])

    with ThreadPoolExecutor(3) as pool:
        changes = pool.submit(churn)
        answers = pool.map(lambda finger: identify(gallery, crop(finger, 5)).subject, range(10))
        assert list(answers) == list(range(10))
        changes.result()


def rings(seed):
    """A regular pattern: any two of them score far above the threshold."""
    y, x = np.indices((110, 220))
    centre = 110 + 55j + 6 * np.exp(2j * seed)
    return (140 + 20 * np.sin(abs(x + 1j * y - centre) / 2.2)).astype(np.uint8)


@pytest.mark.parametrize("others", [[], [rings(2)]], ids=["alone", "among its kind"])
def test_verify_holds_a_high_score_against_a_rival(others):
    gallery = gallery_of([rings(0), *others], range(1 + len(others)))
    result = gallery.verify([[Probe(rings(1))]], 0, VERIFY_RATE)
    assert result.candidates[0].score > result.threshold
    assert result.subject is None
