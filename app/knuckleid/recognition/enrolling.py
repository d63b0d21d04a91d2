"""What pictures must satisfy to be enrolled, beyond being fit to match."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from knuckleid.anatomy import Position, Side
from knuckleid.errors import ConflictError, KnuckleidError, UnusableImageError
from knuckleid.recognition.capture.patterns import is_regular
from knuckleid.recognition.capture.reading import Capture, Retake
from knuckleid.recognition.matching.decision import DUPLICATE_RATE, SAME_HAND_RATE
from knuckleid.recognition.matching.pairs import Reference, compare, references_of
from knuckleid.recognition.pipeline import Shot

Hands = dict[Side | None, list[list[Reference]]]  # for each side, its pictures' knuckles


def fault_for_enrolment(capture: Capture) -> Retake | None:
    if capture.knuckles and all(is_regular(knuckle.crop) for knuckle in capture.knuckles):
        return Retake.NO_KNUCKLE
    return capture.retake


def as_one_person(shots: Sequence[Shot], enrolled: Sequence[Reference]) -> list[Shot]:
    """Raise unless the hands are, with those enrolled, one left and one right hand at most.

    A shot that matches a known hand only when mirrored is returned mirrored, as that hand.
    """
    hands = _hands_of(enrolled)
    placed = {shot.position: shot for shot in shots if shot.side is None}
    while waiting := [shot for shot in shots if shot.position not in placed]:
        known = (fitted for shot in waiting if (fitted := _as_known_hand(shot, hands)))
        new = (shot for shot in waiting if not hands[shot.side])
        if (shot := next(known, None) or next(new, None)) is None:
            raise _refusal(waiting[0])
        placed[shot.position] = shot
        hands[shot.side].append(references_of(shot.probes))
    return [placed[shot.position] for shot in shots]


def _hands_of(enrolled: Sequence[Reference]) -> Hands:
    """The nth sample of each finger of a side makes its nth picture."""
    hands: Hands = defaultdict(list)
    seen: Counter[Position] = Counter()
    for reference in enrolled:
        pictures, nth = hands[reference.position.side], seen[reference.position]
        if nth == len(pictures):
            pictures.append([])
        pictures[nth].append(reference)
        seen[reference.position] += 1
    return hands


def _as_known_hand(shot: Shot, hands: Hands) -> Shot | None:
    mirrored = replace(shot, probes=[probe.mirrored for probe in shot.probes])
    # A chance likeness to the other hand must not swallow a new one.
    for view, rate in ((shot, SAME_HAND_RATE), (mirrored, DUPLICATE_RATE)):
        pictures = hands[view.side]
        shared_rate = rate / max(len(pictures), 1)
        if any(compare(view.probes, each, shared_rate).subject is not None for each in pictures):
            return view
    return None


def _refusal(shot: Shot) -> KnuckleidError:
    if doubt := shot.capture.doubt:
        return UnusableImageError(doubt.advice, image=shot.position, reason=doubt)
    return ConflictError(
        f"This is not the {shot.side} hand that the subject's other pictures show. "
        "If that hand has changed, enrol it with replace=true.",
        image=shot.position,
        reason="other_hand",
    )
