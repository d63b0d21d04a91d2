"""The pipeline from probes to a decision: shortlist by EiFi, screen coarsely, confirm, decide."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knuckleid.recognition.confirmation import align, pair_score
from knuckleid.recognition.decision import BEYOND_DOUBT, Candidate, Decision, decide, threshold_for
from knuckleid.recognition.index import Index, Samples, similarities
from knuckleid.recognition.model import Model, Vectors
from knuckleid.recognition.probe import POSES, Pictures, Probe
from knuckleid.recognition.template import Template
from knuckleid.recognition.template_cache import CAPACITY, Load, TemplateCache

# A coarse gain that nearly every true match reaches, and few strangers do.
PROMISING_GAIN = 9.0
MOST_CONFIRMED = 8
PRELOAD_BATCH = 256


class Round(NamedTuple):
    poses: int  # the first so many are searched
    shortlist: int  # the nearest so many pairs of a sample and a pose are screened
    confirmed: int  # the best so many samples are confirmed, promising or not


# The quick round settles nearly every true match. Strangers and hard cases get the wide one too.
ROUNDS = Round(poses=1, shortlist=6, confirmed=1), Round(len(POSES), shortlist=64, confirmed=3)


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
        samples = self._index.samples
        if exclude is not None and exclude in samples.subjects:
            samples = samples.take(samples.subjects != exclude)
        return self._search(pictures, samples, rate)

    def verify(self, pictures: Pictures, subject: int, rate: float) -> Decision:
        samples = self._index.samples
        if subject in samples.subjects:
            return self._search(pictures, samples.take(samples.subjects == subject), rate)
        # The same work for nothing, lest the time of the answer tell which subjects exist.
        decoy = self._search(pictures, samples.take(samples.subjects == samples.subjects[:1]), rate)
        return Decision(None, decoy.threshold, ())

    def _search(self, pictures: Pictures, samples: Samples, rate: float) -> Decision:
        threshold = threshold_for(rate, len(samples.ids) * sum(map(len, pictures)))
        confirmed: list[Candidate] = []
        for picture, probes in enumerate(pictures):
            for round_ in ROUNDS:
                found = [
                    Candidate(subject, sample_id, score, picture, knuckle)
                    for knuckle, probe in enumerate(probes)
                    for subject, sample_id, score in self._confirm(probe, samples, round_)
                ]
                confirmed += found
                if any(each.score >= threshold + BEYOND_DOUBT for each in found):
                    break
        return decide(confirmed, threshold)

    def _confirm(
        self, probe: Probe, samples: Samples, round_: Round
    ) -> Iterator[tuple[int, int, float]]:
        """The subject, id and score of the samples that come through one round."""
        poses, rows = shortlist(self.model, probe, samples, round_)
        ids, subjects = samples.ids[rows].tolist(), samples.subjects[rows].tolist()
        templates = self._templates.get(ids)
        screened = [
            (align(probe, templates[sample_id], pose).gain, subject, sample_id)
            for pose, subject, sample_id in zip(poses, subjects, ids, strict=True)
            if sample_id in templates
        ]
        for subject, sample_id in _finalists(screened, round_.confirmed):
            yield subject, sample_id, pair_score(probe, templates[sample_id])


def compare(pictures: Pictures, templates: Sequence[Template], rate: float) -> Decision:
    """Verify against templates that are in no gallery. They belong to subject 0."""
    confirmed = [
        Candidate(0, index, pair_score(probe, template), picture, knuckle)
        for picture, probes in enumerate(pictures)
        for knuckle, probe in enumerate(probes)
        for index, template in enumerate(templates)
    ]
    return decide(confirmed, threshold_for(rate, len(confirmed)))


def shortlist(
    model: Model, probe: Probe, samples: Samples, round_: Round
) -> tuple[list[int], list[int]]:
    """The poses, and the rows of `samples`, of the nearest neighbours over all shifts."""
    queries = [model.queries(probe.grid(pose)) for pose in range(round_.poses)]
    nearness = np.stack([similarities(each, samples.vectors) for each in queries])
    count = min(round_.shortlist, nearness.size)
    nearest = np.argpartition(nearness, -count, axis=None)[-count:] if count else []
    poses, rows = np.divmod(np.asarray(nearest, int), max(len(samples.ids), 1))
    return poses.tolist(), rows.tolist()


def _finalists(screened: list[tuple[float, int, int]], count: int) -> list[tuple[int, int]]:
    """The best few samples, and each other promising subject's best, so that a rival is seen."""
    chosen: dict[int, int] = {}
    for gain, subject, sample_id in sorted(screened, reverse=True):
        is_rival = gain >= PROMISING_GAIN and subject not in chosen.values()
        if len(chosen) < (MOST_CONFIRMED if is_rival else count):
            chosen[sample_id] = subject
    return [(subject, sample_id) for sample_id, subject in chosen.items()]
