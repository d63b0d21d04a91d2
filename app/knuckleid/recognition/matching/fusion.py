"""Several fingers that each resemble one subject a little may together be a match."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Sequence

from knuckleid.recognition.features.probe import UPRIGHT, Pictures, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import is_same_finger
from knuckleid.recognition.matching.decision import Comparison

MOST_FINGERS = 4


def tries_of(pictures: Pictures) -> int:
    """How many chances a stranger has at each sample: one a knuckle, and one for their fusion."""
    knuckles = sum(map(len, pictures))
    return knuckles + (knuckles > 1)


def likeliest_subject(confirmed: Sequence[Comparison]) -> int:
    best: dict[tuple[int, int, int], float] = {}
    for each in sorted(confirmed, key=lambda each: each.score):
        best[each.subject, each.picture, each.knuckle] = each.score
    totals: dict[int, float] = defaultdict(float)
    for (subject, _, _), score in best.items():
        totals[subject] += score
    return max(totals, key=totals.__getitem__)


def fused(pictures: Pictures, confirmed: Sequence[Comparison], samples: int) -> list[Comparison]:
    """One subject's best candidate, scored on all fingers by Fisher's method; none for one finger.

    The score is on the scale of a single probe that is tried against the subject's `samples`.
    """
    by_score = sorted(confirmed, key=lambda each: -each.score)
    luck = math.log10(max(samples, 1))
    fingers: list[Probe] = []
    evidence = 0.0
    for candidate in by_score:
        probe = pictures[candidate.picture][candidate.knuckle]
        if candidate.score > luck and len(fingers) < MOST_FINGERS and _is_new(probe, fingers):
            fingers.append(probe)
            evidence += candidate.score - luck
    score = luck + _rarity_of_sum(evidence, terms=sum(map(len, pictures)))
    return [dataclasses.replace(by_score[0], score=score)] if len(fingers) > 1 else []


def _is_new(probe: Probe, fingers: list[Probe]) -> bool:
    """Two shots of one finger share their luck, so only the better one may count."""
    return probe not in fingers and not any(
        is_same_finger(probe, Template(other.coarse(UPRIGHT), other.fine(UPRIGHT)))
        for other in fingers
    )


def _rarity_of_sum(evidence: float, terms: int) -> float:
    """-log10 of the chance that so many of a stranger's scores add up to this: a gamma tail."""
    term = total = 1.0
    for order in range(1, terms):
        term *= evidence * math.log(10) / order
        total += term
    return evidence - math.log10(total)
