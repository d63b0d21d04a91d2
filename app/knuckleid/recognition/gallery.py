"""The pipeline from probes to a decision: shortlist by EiFi, screen, confirm, fuse, decide."""

from collections.abc import Iterable, Iterator, Sequence

from knuckleid.recognition.confirmation import pair_score, screening_gain
from knuckleid.recognition.decision import BEYOND_DOUBT, Candidate, Decision, decide, threshold_for
from knuckleid.recognition.fusion import fused, likeliest_subject, tries_of
from knuckleid.recognition.index import Index, Samples
from knuckleid.recognition.model import Model, Vectors
from knuckleid.recognition.probe import Pictures, Probe
from knuckleid.recognition.shortlist import BRIEF, QUICK, WIDE, Round, finalists, shortlist
from knuckleid.recognition.template import Template
from knuckleid.recognition.template_cache import CAPACITY, Load, TemplateCache

PRELOAD_BATCH = 256


class Gallery:
    """One gallery under one model. Any thread may call any method."""

    def __init__(self, model: Model, load: Load) -> None:
        self.model = model
        self._index = Index(model.dimensions)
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

    def identify(self, pictures: Pictures, rate: float, exclude: int | None = None) -> Decision:
        return self._search(pictures, self._index.samples.without(exclude), rate)

    def glance(self, probes: Sequence[Probe], rate: float, exclude: int) -> Decision:
        """A brief search for one picture, which is enough where there are few samples."""
        samples = self._index.samples.without(exclude)
        confirmed = list(self._confirm([probes], 0, samples, BRIEF))
        if confirmed and len(probes) > 1:
            confirmed += self._fuse([probes], samples.of(likeliest_subject(confirmed)))
        return decide(confirmed, rate, len(samples.ids) * tries_of([probes]))

    def verify(self, pictures: Pictures, subject: int, rate: float) -> Decision:
        samples = self._index.samples
        if subject in samples.subjects:
            return self._search(pictures, samples.of(subject), rate)
        # The same work for nothing, lest the time of the answer tell which subjects exist.
        anyone = int(samples.subjects[0]) if len(samples.ids) else subject
        return Decision(None, self._search(pictures, samples.of(anyone), rate).threshold, ())

    def _search(self, pictures: Pictures, samples: Samples, rate: float) -> Decision:
        comparisons = len(samples.ids) * tries_of(pictures)
        certain = threshold_for(rate, comparisons) + BEYOND_DOUBT

        def is_settled(candidates: list[Candidate]) -> bool:
            return any(each.score >= certain for each in candidates)

        confirmed: list[Candidate] = []
        for picture in range(len(pictures)):
            found = list(self._confirm(pictures, picture, samples, QUICK))
            if not is_settled(found):
                found += self._confirm(pictures, picture, samples, WIDE)
            confirmed += found
        if confirmed and tries_of(pictures) > 1 and not is_settled(confirmed):
            confirmed += self._fuse(pictures, samples.of(likeliest_subject(confirmed)))
        return decide(confirmed, rate, comparisons)

    def _confirm(
        self, pictures: Pictures, picture: int, samples: Samples, round_: Round
    ) -> Iterator[Candidate]:
        for knuckle, probe in enumerate(pictures[picture]):
            nearest = shortlist(self.model, probe, samples, round_)
            templates = self._templates.get(entry.sample_id for entry in nearest)
            screened = [
                (screening_gain(probe, templates[entry.sample_id], entry.pose), entry)
                for entry in nearest
                if entry.sample_id in templates
            ]
            for subject, sample_id, _ in finalists(screened, round_):
                score = pair_score(probe, templates[sample_id])
                yield Candidate(subject, sample_id, score, picture, knuckle)

    def _fuse(self, pictures: Pictures, own: Samples) -> list[Candidate]:
        """Try every finger against one subject's samples, also those that did not stand out."""
        confirmed = [
            candidate
            for picture in range(len(pictures))
            for candidate in self._confirm(pictures, picture, own, WIDE)
        ]
        return confirmed + fused(pictures, confirmed, len(own.ids))


def compare(pictures: Pictures, templates: Sequence[Template], rate: float) -> Decision:
    """Verify against templates that are in no gallery. They belong to subject 0."""
    confirmed = [
        Candidate(0, index, pair_score(probe, template), picture, knuckle)
        for picture, probes in enumerate(pictures)
        for knuckle, probe in enumerate(probes)
        for index, template in enumerate(templates)
    ]
    confirmed += fused(pictures, confirmed, len(templates))
    return decide(confirmed, rate, len(templates) * tries_of(pictures))
