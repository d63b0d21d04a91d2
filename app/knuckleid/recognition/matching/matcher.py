"""The samples that a search runs over, and the questions that can be put to them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from knuckleid.anatomy import Position
from knuckleid.recognition.features.model import FeatureModel, Vectors
from knuckleid.recognition.features.probe import Pictures, Probe
from knuckleid.recognition.matching.decision import MatchResult, leads
from knuckleid.recognition.matching.index import Samples, VectorIndex
from knuckleid.recognition.matching.search import Search
from knuckleid.recognition.matching.shortlist import BRIEF, QUICK, ROUNDS, Round
from knuckleid.recognition.matching.template_cache import Load, TemplateCache

COHORT = 256  # the newest so many samples are the rivals of a claimed subject


class Matcher:
    """One gallery under one model. Any thread may call any method."""

    def __init__(self, model: FeatureModel, load: Load) -> None:
        self.model = model
        self._index = VectorIndex(model.dimensions)
        self._templates = TemplateCache(load)

    def __len__(self) -> int:
        return len(self._index.samples)

    def add(
        self,
        sample_ids: Sequence[int],
        subjects: Sequence[int],
        vectors: Vectors,
        positions: Sequence[int] | Position = Position.UNKNOWN,
    ) -> None:
        self._index.add(sample_ids, subjects, vectors, positions)

    def remove(self, sample_ids: Iterable[int]) -> None:
        gone = list(sample_ids)
        self._index.remove(gone)
        self._templates.forget(gone)

    def identify(self, pictures: Pictures, rate: float, exclude: int | None = None) -> MatchResult:
        samples = self._index.samples.without(exclude)
        result = self._search(pictures, samples, rate)
        is_alone = result.subject is not None and not samples.has_other_than(result.subject)
        return self._held_against_rival(result, pictures, rate) if is_alone else result

    def glance(self, probes: Sequence[Probe], rate: float, exclude: int) -> MatchResult:
        """A brief search for one picture, which is enough where there are few samples."""
        return self._search([probes], self._index.samples.without(exclude), rate, [BRIEF])

    def verify(self, pictures: Pictures, subject: int, rate: float) -> MatchResult:
        samples = self._index.samples
        if len(own := samples.of(subject)):
            result = self._search(pictures, own, rate)
            return self._held_against_rival(result, pictures, rate)
        # The same work for nothing, lest the time of the answer tell which subjects exist.
        anyone = samples.of(int(samples.subjects[0])) if len(samples) else samples
        return MatchResult(None, self._search(pictures, anyone, rate).threshold, ())

    def _held_against_rival(
        self, result: MatchResult, pictures: Pictures, rate: float
    ) -> MatchResult:
        """A search of one subject has no second best, so a cohort of other subjects gives one.

        In a gallery of one, the probe's reflection does: it has the same sensor and texture, and
        matches as well only if it is a regular pattern.
        """
        if result.subject is None:
            return result
        samples = self._index.samples
        cohort = samples.take(slice(-COHORT, None)).without(result.subject)
        rivals = self._search(pictures, cohort, rate, [QUICK]).candidates
        if not rivals:
            reflections = [[probe.reflected for probe in probes] for probes in pictures]
            rivals = self._search(reflections, samples.of(result.subject), rate, [QUICK]).candidates
        # Chance puts the claimed subject first only once in so many subjects.
        lenient = rate * (len(set(cohort.subjects.tolist())) + 1)
        best = result.candidates[0].score
        is_clear = not rivals or leads(best, rivals[0].score, lenient)
        return result if is_clear else replace(result, subject=None)

    def _search(
        self, pictures: Pictures, samples: Samples, rate: float, rounds: Sequence[Round] = ROUNDS
    ) -> MatchResult:
        return Search(self.model, self._templates, pictures).run(samples, rate, rounds)
