"""How alike one probe and one template are: a coarse search for the pose, then a fine match."""

from typing import NamedTuple

from knuckleid.recognition.features.probe import POSES, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.decision import VERIFY_RATE, threshold_for
from knuckleid.recognition.matching.elastic import Window, match

# Crops of one finger lie up to a third of their height and a fifth of their length apart.
COARSE_SEARCH = Window(height=24, width=48, floor=0.022, stiffness=1.3)
SCREENING_SEARCH = COARSE_SEARCH._replace(height=16, width=32)
FINE_SEARCH = Window(height=16, width=32, floor=0.02, stiffness=1.3)
# A pose that fits this well ends the search for one. Strangers' coarse gains stay below 4.
CLEAR_GAIN = 6.0

# The share of strangers' pairs whose mean gain exceeds g is at most 10 ** -((g - ORIGIN) / DECADE).
# docs/method.md says how the line was fitted.
ORIGIN, DECADE = 1.82, 0.145


class Alignment(NamedTuple):
    gain: float
    down: int  # in pixels of the coarse map
    right: int
    pose: int


def pair_score(probe: Probe, template: Template) -> float:
    """A stranger's knuckle reaches a score of s at most once in 10 ** s tries."""
    _, down, right, pose = best_alignment(probe, template)
    gain, _, _ = match(probe.fine(pose), template.fine, 2 * down, 2 * right, FINE_SEARCH)
    return (gain - ORIGIN) / DECADE


def is_same_finger(probe: Probe, template: Template) -> bool:
    return pair_score(probe, template) >= threshold_for(VERIFY_RATE, 1)


def best_alignment(probe: Probe, template: Template) -> Alignment:
    tried = []
    for pose in range(len(POSES)):
        gain, down, right = match(probe.coarse(pose), template.coarse, 0, 0, COARSE_SEARCH)
        tried.append(Alignment(gain, down, right, pose))
        if gain >= CLEAR_GAIN:
            break
    return max(tried)


def screening_gain(probe: Probe, template: Template, pose: int) -> float:
    """A rough likeness, far cheaper than `pair_score`. It decides nothing."""
    return match(probe.coarse(pose), template.coarse, 0, 0, SCREENING_SEARCH)[0]
