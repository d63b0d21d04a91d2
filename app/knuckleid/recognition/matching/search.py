"""One request's knuckles against samples: shortlist by EiFi, screen, confirm and fuse."""

from collections.abc import Iterator, Sequence

from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Pictures, Probe
from knuckleid.recognition.matching.confirmation import pair_score, screening_gain
from knuckleid.recognition.matching.decision import (
    BEYOND_DOUBT,
    Comparison,
    MatchResult,
    decide,
    threshold_for,
)
from knuckleid.recognition.matching.fusion import fused, likeliest_subject, tries_of
from knuckleid.recognition.matching.index import Samples
from knuckleid.recognition.matching.shortlist import WIDE, Round, finalists, shortlist
from knuckleid.recognition.matching.template_cache import TemplateCache


class Search:
    def __init__(self, model: FeatureModel, templates: TemplateCache, pictures: Pictures) -> None:
        self._model, self._templates, self._pictures = model, templates, pictures
        self._scores: dict[tuple[Probe, int], float] = {}  # a later round meets some pairs again

    def run(self, samples: Samples, rate: float, rounds: Sequence[Round]) -> MatchResult:
        """Each picture goes through the rounds until one leaves no doubt."""
        tries = tries_of(self._pictures)
        comparisons = len(samples.ids) * tries
        certain = threshold_for(rate, comparisons) + BEYOND_DOUBT
        confirmed: list[Comparison] = []
        for picture in range(len(self._pictures)):
            for round_ in rounds:
                found = list(self._confirm(picture, samples, round_))
                confirmed += found
                if any(each.score >= certain for each in found):
                    break
        if confirmed and tries > 1 and all(each.score < certain for each in confirmed):
            confirmed += self._fuse(samples.of(likeliest_subject(confirmed)))
        return decide(confirmed, rate, comparisons)

    def _confirm(self, picture: int, samples: Samples, round_: Round) -> Iterator[Comparison]:
        for knuckle, probe in enumerate(self._pictures[picture]):
            nearest = shortlist(self._model, probe, samples, round_)
            templates = self._templates.get(entry.sample_id for entry in nearest)
            screened = [
                (screening_gain(probe, templates[entry.sample_id], entry.pose), entry)
                for entry in nearest
                if entry.sample_id in templates
            ]
            for subject, sample_id, _ in finalists(screened, round_):
                if (probe, sample_id) not in self._scores:
                    self._scores[probe, sample_id] = pair_score(probe, templates[sample_id])
                yield Comparison(
                    subject, sample_id, self._scores[probe, sample_id], picture, knuckle
                )

    def _fuse(self, own: Samples) -> list[Comparison]:
        """Try every finger against one subject's samples, also those that did not stand out."""
        confirmed = [
            candidate
            for picture in range(len(self._pictures))
            for candidate in self._confirm(picture, own, WIDE)
        ]
        return confirmed + fused(self._pictures, confirmed, len(own.ids))
