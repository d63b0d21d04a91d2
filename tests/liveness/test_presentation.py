"""Whole presentations of synthetic hands, by a clock of the test's own."""

import random
from functools import cache

import pytest

from knuckleid.anatomy import Position, Side
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.liveness.presentation import (
    Failure,
    Guidance,
    LiveEnrolment,
    Presentation,
    Terms,
)
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.synthetic import synthetic_hand
from knuckleid.recognition.synthetic.people import Follower, SyntheticPerson
from tests.capture.door import Door
from tests.service import BLANK

PERIOD = 1 / 8
KNOWN, OTHER, STRANGER = 1, 2, 3


@cache
def matcher():
    """Each hand is the subject of its number."""
    return Door({hand: capture(synthetic_hand(hand)) for hand in range(3)}).gallery


class Scene:
    def __init__(self, terms=Terms(), claimed=None):  # noqa: B008
        self.now = 0
        chance = random.Random(1)
        self.judge = Presentation(matcher, IDENTIFY_RATE, claimed, lambda _: terms, chance)

    def person(self, hand, **options):
        return SyntheticPerson(hand, clock=lambda: self.now, **options).frame

    def play(self, camera):
        prompt = "show"
        for frame in range(240):
            self.now = frame * PERIOD
            reply = self.judge.feed(camera(prompt), self.now)
            if not isinstance(reply, Guidance):
                return reply
            prompt = reply.prompt
        raise AssertionError("it never ended")

    def swapping(self, *cameras):
        """Shows the camera that stands for how far the prompts would have a hand spread."""
        follower = Follower(lambda: 0.3, lambda: 0.6)
        return lambda prompt: cameras[
            round(follower.spread(prompt, self.now) * (len(cameras) - 1))
        ](prompt)


def outcome(ending):
    return ending.recognition.result.subject, ending.failure


def test_a_person_passes_and_after_a_failure_is_asked_for_more():
    first, second = Scene(), Scene(Terms(failures=1))
    for scene in (first, second):
        assert outcome(scene.play(scene.person(KNOWN))) == (KNOWN, None)
    assert second.now > first.now + 1


def test_a_stranger_who_follows_the_prompts_is_nobody():
    scene = Scene()
    assert outcome(scene.play(scene.person(STRANGER))) == (None, None)


def test_a_print_is_a_known_hand_that_failed():
    scene = Scene()
    assert outcome(scene.play(scene.person(KNOWN, is_print=True))) == (KNOWN, Failure.LATE)


def test_two_prints_swapped_on_cue_have_no_pose_between():
    scene = Scene()
    closed, opened = scene.person(KNOWN), scene.person(KNOWN, is_print=True)
    camera = scene.swapping(lambda _: closed("show"), opened)
    assert outcome(scene.play(camera)) == (KNOWN, Failure.JUMPED)


def test_a_print_is_not_helped_by_another_hand_that_moves():
    scene = Scene()
    helper, opened = scene.person(STRANGER), scene.person(KNOWN, is_print=True)
    camera = scene.swapping(helper, helper, helper, opened)
    assert outcome(scene.play(lambda p: (helper(p), camera(p))[1])) == (KNOWN, Failure.OTHER_HAND)


def test_an_exempt_subject_need_not_move_but_must_be_claimed():
    claimed, unclaimed = Scene(Terms(is_exempt=True), KNOWN), Scene(Terms(is_exempt=True))
    assert outcome(claimed.play(claimed.person(KNOWN, is_print=True))) == (KNOWN, None)
    assert unclaimed.play(unclaimed.person(KNOWN, is_print=True)).failure is Failure.LATE


@pytest.mark.parametrize("frames", [0, 3])
def test_hanging_up_counts_only_once_a_prompt_has_been_given(frames):
    scene = Scene()
    camera = scene.person(KNOWN)
    assert scene.judge.feed(BLANK, 0).reason == "no_hand"
    for frame in range(frames + 2 * bool(frames)):
        scene.judge.feed(camera("show"), (1 + frame) * PERIOD)
    ending = scene.judge.abandon()
    assert (ending and outcome(ending)) == ((KNOWN, Failure.LOST) if frames else None)


@pytest.mark.parametrize(
    ("is_in_view", "delay", "gap", "has_left"),
    [(True, 0, 1, True), (True, 0.9, 1, False), (False, 0.9, 1, True), (True, 2.9, 3, True)],
)
def test_a_slow_reply_is_not_held_against_a_hand_that_was_in_view(is_in_view, delay, gap, has_left):
    scene = Scene()
    hand = scene.person(KNOWN)("show")
    for frame in range(5):
        scene.judge.feed(hand, frame * PERIOD)
    assert scene.judge.feed(hand if is_in_view else BLANK, 0.6).prompt != "show"
    scene.judge.note_reply(0.6, 0.6 + delay)
    reply = scene.judge.feed(hand, 0.6 + gap)
    assert getattr(reply, "failure", None) == (Failure.LOST if has_left else None)


def test_a_live_enrolment_keeps_both_poses():
    scene = Scene()
    scene.judge = LiveEnrolment()
    shots = scene.play(scene.person(OTHER))
    positions = [[probe.position for probe in shot.probes] for shot in shots]
    assert positions == [Position.of_hand(Side.RIGHT)] * 3
    spans = [
        abs(s.capture.knuckles[0].outline[0][0] - s.capture.knuckles[3].outline[0][0])
        for s in shots
    ]
    assert spans[1] > 1.15 * max(spans[0], spans[2])
