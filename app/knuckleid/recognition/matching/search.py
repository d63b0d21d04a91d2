"""One request's knuckles against samples: shortlist by EiFi, screen, confirm and fuse."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Pictures, Probe, is_hand
from knuckleid.recognition.matching.confirmation import (
    near_alignment,
    pair_score,
    score_across_finders,
)
from knuckleid.recognition.matching.decision import (
    BEYOND_DOUBT,
    Comparison,
    MatchResult,
    decide,
    threshold_for,
)
from knuckleid.recognition.matching.fusion import fused, likeliest_subject, tries_of
from knuckleid.recognition.matching.hand_search import EnrolledHand, confirm_hands, rank_hands
from knuckleid.recognition.matching.index import Samples
from knuckleid.recognition.matching.shortlist import SCREENING, WIDE, Round, finalists, shortlist
from knuckleid.recognition.matching.template_cache import TemplateCache


class Search:
    """A hand meets enrolled hands as a whole. Everything else meets knuckle by knuckle.

    A hand is also tried mirrored, since either camera may be.
    """

    def __init__(self, model: FeatureModel, templates: TemplateCache, pictures: Pictures) -> None:
        self._model, self._templates, self._pictures = model, templates, pictures
        self._hands = sum(map(is_hand, pictures))
        self._views = (False, True) if self._hands else (False,)  # whether mirrored
        self._ranked: dict[tuple[int, bool], list[EnrolledHand]] = {}  # by picture and view

    def run(self, samples: Samples, rate: float, rounds: Sequence[Round]) -> MatchResult:
        """Each picture goes through the rounds until one leaves no doubt."""
        singly = samples.unplaced if self._hands == len(self._pictures) else samples
        tries = tries_of(self._pictures)
        comparisons = len(singly) * tries * len(self._views)
        comparisons += self._hands and self._hands * sum(map(len, samples.hands.values()))
        certain = threshold_for(rate, comparisons) + BEYOND_DOUBT
        confirmed: list[Comparison] = []
        for picture in range(len(self._pictures)):
            for round_, mirrored in ((r, view) for r in rounds for view in self._views):
                found = [
                    *self._as_hand(picture, mirrored, samples, round_),
                    *self._singly(picture, mirrored, singly, round_),
                ]
                confirmed += found
                if any(each.score >= certain for each in found):
                    break
        if confirmed and tries > 1 and all(each.score < certain for each in confirmed):
            own = singly.of(likeliest_subject(confirmed))
            confirmed += [each for view in self._views for each in self._fuse(own, view)]
        return decide(confirmed, rate, comparisons)

    def _probes(self, picture: int, mirrored: bool) -> Sequence[Probe]:
        return [probe.mirrored if mirrored else probe for probe in self._pictures[picture]]

    def _as_hand(
        self, picture: int, mirrored: bool, samples: Samples, round_: Round
    ) -> Iterator[Comparison]:
        if is_hand(self._pictures[picture]):
            probes = self._probes(picture, mirrored)
            if (view := (picture, mirrored)) not in self._ranked:
                self._ranked[view] = rank_hands(self._model, probes, samples)
            for found in confirm_hands(self._templates, probes, self._ranked[view], round_):
                yield replace(found, picture=picture, mirrored=mirrored)

    def _singly(
        self, picture: int, mirrored: bool, samples: Samples, round_: Round
    ) -> Iterator[Comparison]:
        for knuckle, probe in enumerate(self._probes(picture, mirrored) if len(samples) else ()):
            is_mixed = probe.position or len(samples.unplaced) < len(samples)
            score_of = score_across_finders if is_mixed else pair_score
            nearest = shortlist(self._model, probe, samples, round_)
            templates = self._templates.get(entry.sample_id for entry in nearest)
            best_poses = {
                entry.sample_id: (gain, entry)
                for gain, entry in sorted(
                    (near_alignment(probe, templates[entry.sample_id], entry.pose).gain, entry)
                    for entry in nearest
                    if entry.sample_id in templates
                )
            }
            for subject, sample, _ in finalists(
                best_poses.values(), round_, SCREENING.promising_gain
            ):
                score = score_of(probe, templates[sample])
                yield Comparison(subject, sample, score, picture, knuckle, mirrored)

    def _fuse(self, own: Samples, mirrored: bool) -> list[Comparison]:
        """Try every finger against one subject's samples, also those that did not stand out."""
        every = range(len(self._pictures))
        confirmed = [each for at in every for each in self._singly(at, mirrored, own, WIDE)]
        pictures = [self._probes(picture, mirrored) for picture in every]
        return confirmed + fused(pictures, confirmed, len(own))
