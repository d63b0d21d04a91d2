"""The samples that a search runs over, and the questions that can be put to them."""

from collections.abc import Iterable, Sequence

from knuckleid.recognition.features.model import FeatureModel, Vectors
from knuckleid.recognition.features.probe import Pictures, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import pair_score
from knuckleid.recognition.matching.decision import Comparison, MatchResult, decide
from knuckleid.recognition.matching.fusion import fused, tries_of
from knuckleid.recognition.matching.index import Samples, VectorIndex
from knuckleid.recognition.matching.search import Search
from knuckleid.recognition.matching.shortlist import BRIEF, ROUNDS, Round
from knuckleid.recognition.matching.template_cache import CAPACITY, Load, TemplateCache

PRELOAD_BATCH = 256


class Matcher:
    """One gallery under one model. Any thread may call any method."""

    def __init__(self, model: FeatureModel, load: Load) -> None:
        self.model = model
        self._index = VectorIndex(model.dimensions)
        self._templates = TemplateCache(load)

    def __len__(self) -> int:
        return len(self._index.samples.ids)

    def add(self, sample_ids: Sequence[int], subjects: Sequence[int], vectors: Vectors) -> None:
        self._index.add(sample_ids, subjects, vectors)

    def remove(self, sample_ids: Iterable[int]) -> None:
        gone = list(sample_ids)
        self._index.remove(gone)
        self._templates.forget(gone)

    def preload(self) -> None:
        newest = self._index.samples.ids[-CAPACITY:].tolist()
        for start in range(0, len(newest), PRELOAD_BATCH):
            self._templates.get(newest[start : start + PRELOAD_BATCH])

    def identify(self, pictures: Pictures, rate: float, exclude: int | None = None) -> MatchResult:
        return self._search(pictures, self._index.samples.without(exclude), rate)

    def glance(self, probes: Sequence[Probe], rate: float, exclude: int) -> MatchResult:
        """A brief search for one picture, which is enough where there are few samples."""
        return self._search([probes], self._index.samples.without(exclude), rate, [BRIEF])

    def verify(self, pictures: Pictures, subject: int, rate: float) -> MatchResult:
        samples = self._index.samples
        if subject in samples.subjects:
            return self._search(pictures, samples.of(subject), rate)
        # The same work for nothing, lest the time of the answer tell which subjects exist.
        anyone = int(samples.subjects[0]) if len(samples.ids) else subject
        return MatchResult(None, self._search(pictures, samples.of(anyone), rate).threshold, ())

    def _search(
        self, pictures: Pictures, samples: Samples, rate: float, rounds: Sequence[Round] = ROUNDS
    ) -> MatchResult:
        return Search(self.model, self._templates, pictures).run(samples, rate, rounds)


def compare(pictures: Pictures, templates: Sequence[Template], rate: float) -> MatchResult:
    """Verify against templates that are in no gallery. They belong to subject 0."""
    confirmed = [
        Comparison(0, index, pair_score(probe, template), picture, knuckle)
        for picture, probes in enumerate(pictures)
        for knuckle, probe in enumerate(probes)
        for index, template in enumerate(templates)
    ]
    confirmed += fused(pictures, confirmed, len(templates))
    return decide(confirmed, rate, len(templates) * tries_of(pictures))
