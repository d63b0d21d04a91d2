"""The prompts and their timing, on made-up readings of the fingers' spread."""

import random
from statistics import mean, median

import pytest

from knuckleid.recognition.liveness.challenge import Challenge, Failure
from knuckleid.recognition.liveness.readings import Reading, keeps_its_shape, passes_between
from knuckleid.recognition.synthetic.people import Follower


def person(chance):
    """The spread for a prompt and a time, within the limits that the manual states."""
    reach, start = chance.uniform(0.28, 0.8), chance.choice([0, 1])
    follower = Follower(lambda: chance.uniform(0.25, 0.9), lambda: chance.uniform(0.3, 0.8), start)
    return lambda prompt, at: reach * follower.spread(prompt, at) - 0.03 + chance.gauss(0, 0.015)


def play(spread_at, chance, further_moves=0):
    """The failure, the seconds that it took, and the readings."""
    period, readings = 1 / chance.uniform(8, 30), [Reading(0, spread_at("show", 0), 0)]
    challenge = Challenge(readings[0], chance)
    while True:
        at = readings[-1].at + period
        readings.append(Reading(at, spread_at(challenge.prompt, at), 0))
        if (failure := challenge.observe(readings[-1])) or challenge.is_done:
            if failure or not further_moves:
                return failure, at, readings
            challenge.lengthen(further_moves)
            further_moves = 0


def recording_of(readings):
    return lambda _, at: min(readings, key=lambda it: abs(it.at - at % readings[-1].at)).spread


def test_people_pass_in_a_median_of_under_four_seconds():
    chance = random.Random(0)
    tries = [play(person(chance), chance) for _ in range(300)]
    assert mean(failure is None for failure, *_ in tries) >= 0.98
    assert median(seconds for _, seconds, _ in tries) < 3.9


def test_a_recording_seldom_fits_and_hardly_ever_after_a_failure():
    chance = random.Random(1)
    recordings = [recording_of(play(person(chance), chance)[2]) for _ in range(300)]
    first, later = ([play(r, chance, moves)[0] is None for r in recordings] for moves in (0, 2))
    assert mean(first) < 0.15
    assert mean(later) < 0.04


@pytest.mark.parametrize("gap", [0.7, 1.0, 1.3, 1.45, 2.0, 3.0])
def test_no_steady_rhythm_fits_more_than_one_challenge_in_five(gap):
    def rhythm(_, at):
        moves, since = divmod(at + 0.3, gap)
        share = min(since / 0.4, 1) if moves else 1
        return 0.5 * (share if moves % 2 else 1 - share)

    chance = random.Random(2)
    assert mean(play(rhythm, chance)[0] is None for _ in range(200)) < 0.2


@pytest.mark.parametrize("start", [0, 1])
def test_a_hand_that_arrives_half_open_may_be_in_either_pose(start):
    follower = Follower(lambda: 0.5, lambda: 0.5, start)
    low = 0.17 if start == 0 else -0.19  # so that each is first taken for the other pose
    assert play(lambda *now: low + 0.3 * follower.spread(*now), random.Random(0))[0] is None


@pytest.mark.parametrize(("is_same_pose", "failure"), [(True, None), (False, Failure.EARLY)])
def test_landmarks_that_jump_are_no_move_unless_the_pixels_agree(is_same_pose, failure):
    challenge = Challenge(Reading(0, 0, 0), random.Random(0))
    readings = [Reading(n / 30, 0.2 * (n > 3), 0) for n in range(1, 6)]
    assert [challenge.observe(it, lambda _: is_same_pose) for it in readings][-1] is failure


@pytest.mark.parametrize(
    ("pose", "is_between"),
    [((0.25, 0.2, 0), True), ((0.5, 0.4, 0), False), ((0.25, 0.2, 0.4), False)],
)
def test_a_pose_between_is_none_that_a_tilt_explains(pose, is_between):
    poses = [(0, 0, 0)] * 8 + [pose] + [(0.5, 0.4, 0)] * 8
    assert passes_between([Reading(n / 8, *pose) for n, pose in enumerate(poses)]) == is_between


@pytest.mark.parametrize(
    ("spread_pose", "is_hand"),
    [((0.4, 0.3, 0.05), True), ((0.4, 0.1, 0), False), ((0.4, 0.3, 0.3), False)],
)
def test_the_fingers_must_open_while_the_hand_keeps_its_shape(spread_pose, is_hand):
    poses = [(0, 0, 0)] * 8 + [spread_pose] * 8
    assert keeps_its_shape([Reading(n / 8, *pose) for n, pose in enumerate(poses)]) == is_hand
