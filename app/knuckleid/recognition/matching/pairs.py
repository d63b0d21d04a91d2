"""One picture against another, with no gallery."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from knuckleid.anatomy import Position
from knuckleid.recognition.features.probe import Probe, is_hand
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import finger_gain, hand_comparison, pair_score
from knuckleid.recognition.matching.decision import Comparison, MatchResult, decide
from knuckleid.recognition.matching.fusion import fused, tries_of


class Reference(NamedTuple):
    """One knuckle of the picture that a probe is compared with."""

    template: Template
    position: Position


def references_of(probes: Sequence[Probe]) -> list[Reference]:
    return [Reference(Template.of(probe.crop), probe.position) for probe in probes]


def compare(probes: Sequence[Probe], references: Sequence[Reference], rate: float) -> MatchResult:
    """The references are of subject 0, and their places in the list are their sample ids."""
    if is_hand(probes) and is_hand(references):
        mirrored = probes[0].position.side is not references[0].position.side
        view = [probe.mirrored if mirrored else probe for probe in probes]
        confirmed = [replace(each, mirrored=mirrored) for each in _as_hands(view, references)]
        return decide(confirmed, rate, 1)
    confirmed = [
        Comparison(0, sample, pair_score(probe, reference.template), 0, knuckle)
        for knuckle, probe in enumerate(probes)
        for sample, reference in enumerate(references)
    ]
    confirmed += fused([probes], confirmed, len(references))
    return decide(confirmed, rate, len(references) * tries_of([probes]))


def _as_hands(probes: Sequence[Probe], references: Sequence[Reference]) -> list[Comparison]:
    gains = {
        (knuckle, sample): finger_gain(probe, reference.template)
        for knuckle, probe in enumerate(probes)
        for sample, reference in enumerate(references)
        if probe.position is reference.position
    }
    return [hand_comparison(0, gains)] if gains else []
