"""A hand against enrolled hands: each finger meets its own kind, and all count together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.confirmation import (
    Alignment,
    finger_gain,
    hand_comparison,
    hand_score,
    near_alignment,
)
from knuckleid.recognition.matching.decision import Comparison
from knuckleid.recognition.matching.index import Samples
from knuckleid.recognition.matching.shortlist import SCREENING, Round, finalists, nearest_samples
from knuckleid.recognition.matching.template_cache import TemplateCache


class EnrolledHand(NamedTuple):
    """A subject's nth sample of each finger. As a rule these are from one picture."""

    subject: int
    samples: tuple[tuple[int, int], ...]  # the probe's knuckle, and the sample of its finger


def confirm_hands(
    model: FeatureModel,
    cache: TemplateCache,
    probes: Sequence[Probe],
    samples: Samples,
    round_: Round,
) -> Iterator[Comparison]:
    hands = _shortlist(model, probes, samples, round_)
    templates = cache.get(sample for hand in hands for _, sample in hand.samples)
    aligned: dict[EnrolledHand, dict[tuple[int, int], Alignment]] = defaultdict(dict)
    for hand in hands:
        for knuckle, sample in hand.samples:
            if sample in templates:
                aligned[hand][knuckle, sample] = near_alignment(probes[knuckle], templates[sample])
    screened = [(hand_score([a.gain for a in aligned[hand].values()]), hand) for hand in aligned]
    for hand in finalists(screened, round_, SCREENING.promising_hand_score):
        gains = {
            (knuckle, sample): finger_gain(probes[knuckle], templates[sample], alignment)
            for (knuckle, sample), alignment in aligned[hand].items()
        }
        yield hand_comparison(hand.subject, gains)


def _shortlist(
    model: FeatureModel, probes: Sequence[Probe], samples: Samples, round_: Round
) -> list[EnrolledHand]:
    """Each finger votes for its nearest samples, by how far they lead the last that it lists."""
    fingers = [samples.at(probe.position) for probe in probes]
    votes: list[dict[int, float]] = []
    subjects: set[int] = set()
    for probe, finger in zip(probes, fingers, strict=True):
        near, nearness = nearest_samples(model, probe, finger, round_.for_finger)
        leads = nearness[0] - nearness[0].min(initial=np.iinfo(nearness.dtype).max)
        votes.append(dict(zip(near.ids.tolist(), leads.tolist(), strict=True)))
        subjects.update(near.subjects.tolist())
    hands = _hands_of(subjects, fingers)
    hands.sort(key=lambda hand: -sum(votes[k].get(sample, 0) for k, sample in hand.samples))
    # One subject's many pictures must leave room for a rival's.
    places: Counter[int] = Counter()
    ranked = []
    for order, hand in enumerate(hands):
        places[hand.subject] += 1
        ranked.append((places[hand.subject] > round_.hands // 2, order, hand))
    return [hand for *_, hand in sorted(ranked)[: round_.hands]]


def _hands_of(subjects: set[int], fingers: Sequence[Samples]) -> list[EnrolledHand]:
    hands: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    for knuckle, finger in enumerate(fingers):
        theirs = finger.of(*subjects)
        seen: Counter[int] = Counter()
        for subject, sample in zip(theirs.subjects.tolist(), theirs.ids.tolist(), strict=True):
            seen[subject] += 1
            hands[subject, seen[subject]].append((knuckle, sample))
    return [EnrolledHand(subject, tuple(pairs)) for (subject, _), pairs in hands.items()]
