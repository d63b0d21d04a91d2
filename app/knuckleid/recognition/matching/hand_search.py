"""A hand against enrolled hands: each finger meets its own kind, and all count together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.matching.confirmation import (
    finger_gain,
    hand_comparison,
    hand_score,
    near_alignment,
)
from knuckleid.recognition.matching.decision import Comparison
from knuckleid.recognition.matching.index import MISSING, Samples
from knuckleid.recognition.matching.nearest_hands import nearest_hands
from knuckleid.recognition.matching.shortlist import SCREENING, WIDE, Round, finalists
from knuckleid.recognition.matching.template_cache import TemplateCache

_RANKED = 3 * WIDE.hands  # more than a round takes, since it takes only so many of one subject


class EnrolledHand(NamedTuple):
    """One enrolled picture."""

    subject: int
    samples: tuple[tuple[int, int], ...]  # the probe's knuckle, and the sample of its finger


def rank_hands(
    model: FeatureModel, probes: Sequence[Probe], samples: Samples
) -> list[EnrolledHand]:
    """The nearest first. One ranking serves every round."""
    side = probes[0].position.side
    assert side
    near = nearest_hands(model, probes, samples.hands[side], _RANKED)
    rows = near.rows[:, [near.column_of(probe.position) for probe in probes]]
    subjects, ids = near.table.subjects[rows.max(axis=1)].tolist(), near.table.ids[rows].tolist()
    return [
        EnrolledHand(subject, tuple(compress(enumerate(its_ids), is_there)))
        for subject, its_ids, is_there in zip(
            subjects, ids, (rows != MISSING).tolist(), strict=True
        )
        if any(is_there)
    ]


def confirm_hands(
    cache: TemplateCache, probes: Sequence[Probe], ranked: Sequence[EnrolledHand], round_: Round
) -> Iterator[Comparison]:
    hands = _shortlist(ranked, round_.hands)
    templates = cache.get(sample for hand in hands for _, sample in hand.samples)
    pairs_of = {
        hand: {(k, s): (probes[k], templates[s]) for k, s in hand.samples if s in templates}
        for hand in hands
    }
    screened = [
        (hand_score([near_alignment(*pair).gain for pair in pairs.values()]), hand)
        for hand, pairs in pairs_of.items()
        if pairs
    ]
    for hand in finalists(screened, round_, SCREENING.promising_hand_score):
        gains = {key: finger_gain(*pair) for key, pair in pairs_of[hand].items()}
        yield hand_comparison(hand.subject, gains)


def _shortlist(hands: Sequence[EnrolledHand], count: int) -> list[EnrolledHand]:
    """The first so many, except that one subject's pictures must leave room for a rival's."""
    places: Counter[int] = Counter()
    ranked = []
    for order, hand in enumerate(hands):
        places[hand.subject] += 1
        ranked.append((places[hand.subject] > count // 2, order, hand))
    return [hand for *_, hand in sorted(ranked)[:count]]
