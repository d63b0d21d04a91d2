"""How alike a probe and a template are: a coarse search for the pose, then a fine match."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from knuckleid.recognition.features.probe import POSES, UPRIGHT, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import VERIFY_RATE, Comparison, threshold_for
from knuckleid.recognition.matching.elastic import Displacements, match
from knuckleid.recognition.matching.lines import HAND_LINES, KNUCKLE_LINE


class Confirming(NamedTuple):
    """A change of any of these needs the lines in `lines.py` fitted again."""

    # Crops of one finger lie up to a third of their height and a fifth of their length apart.
    coarse: Displacements = Displacements(height=24, width=48, floor=0.022, stiffness=1.3)
    # Enough for most crops, and for all that were cut by landmarks.
    near: Displacements = Displacements(height=16, width=32, floor=0.022, stiffness=1.3)
    fine: Displacements = Displacements(height=16, width=32, floor=0.02, stiffness=1.3)
    clear_gain: float = 6.0  # ends the search for a pose; strangers' coarse gains stay below 4
    coarse_share: float = 0.2  # of a hand's gain, since the coarse map outlasts a camera's blur


CONFIRMING = Confirming()


class Alignment(NamedTuple):
    gain: float
    down: int  # in pixels of the coarse map
    right: int
    pose: int


def pair_score(probe: Probe, template: Template) -> float:
    """A stranger's knuckle reaches a score of s at most once in 10 ** s tries."""
    return KNUCKLE_LINE.score(knuckle_gain(probe, template))


def score_across_finders(probe: Probe, template: Template) -> float:
    """`pair_score` where one crop may have been cut by landmarks and the other by an outline."""
    return max(pair_score(each, template) for each in (probe, probe.rescaled)) - math.log10(2)


def knuckle_gain(probe: Probe, template: Template) -> float:
    return _fine_gain(probe, template, best_alignment(probe, template))


def hand_score(gains: Sequence[float]) -> float:
    """On the scale of `pair_score`, from the `finger_gain` of each finger that two hands share."""
    return HAND_LINES[len(gains)].score(fmean(gains))


def hand_comparison(subject: int, gains: Mapping[tuple[int, int], float]) -> Comparison:
    """From the gain of each pair of a probe's knuckle and a sample. It names the best pair."""
    knuckle, sample = max(gains, key=gains.__getitem__)
    return Comparison(subject, sample, hand_score(list(gains.values())), 0, knuckle)


def finger_gain(probe: Probe, template: Template) -> float:
    """For crops that landmarks have laid out alike."""
    near = near_alignment(probe, template)
    fine = _fine_gain(probe, template, near)
    return fine + CONFIRMING.coarse_share * (near.gain - fine)


def is_same_finger(probe: Probe, template: Template) -> bool:
    return pair_score(probe, template) >= threshold_for(VERIFY_RATE, 1)


def best_alignment(probe: Probe, template: Template) -> Alignment:
    tried = []
    for pose in range(len(POSES)):
        found = _match(probe, pose, template, CONFIRMING.coarse)
        tried.append(Alignment(*found, pose))
        if tried[-1].gain >= CONFIRMING.clear_gain:
            break
    return max(tried)


def near_alignment(probe: Probe, template: Template, pose: int = UPRIGHT) -> Alignment:
    """Far cheaper than `best_alignment`. Its gain is a rough likeness, which screens samples."""
    return Alignment(*_match(probe, pose, template, CONFIRMING.near), pose)


def _fine_gain(probe: Probe, template: Template, coarse: Alignment) -> float:
    centre = 2 * coarse.down, 2 * coarse.right
    return _match(probe, coarse.pose, template, CONFIRMING.fine, centre)[0]


def _match(
    probe: Probe,
    pose: int,
    template: Template,
    search: Displacements,
    centre: tuple[int, int] = (0, 0),
) -> tuple[float, int, int]:
    """The probe keeps each result, since later rounds and questions meet the same pairs again."""
    if (key := (pose, template, search, centre)) not in probe.matches:
        is_fine = search is CONFIRMING.fine
        maps = (
            (probe.fine(pose), template.fine) if is_fine else (probe.coarse(pose), template.coarse)
        )
        probe.matches[key] = match(*maps, *centre, search)
    return probe.matches[key]
