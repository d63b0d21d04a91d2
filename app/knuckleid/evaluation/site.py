"""The service without its database: enrolled references, a trained model, and galleries of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from knuckleid.errors import TooFewSamplesError
from knuckleid.evaluation.acquisition import Survey, in_parallel, shot_of
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.evaluation.protocol import distinct
from knuckleid.progress import Progress
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.enrolling import fault_for_enrolment
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.recognition.matching.pairs import Reference, references_of
from knuckleid.recognition.training.fitting import choose_samples, train


class Enrolled:
    """Enrols `references`, then trains on those of the subjects in `trained_on`.

    A sample is one knuckle of one image. Subjects and images go by the dataset's numbers.
    """

    def __init__(
        self,
        dataset: Dataset,
        survey: Survey,
        references: Indices,
        trained_on: Indices,
        seed: int,
        progress: Progress,
    ) -> None:
        found = in_parallel(
            lambda image: _enrolled(dataset.paths[image]),
            references.tolist(),
            "Enrolling",
            progress,
        )
        self.references_of = {
            int(image): [reference for _, reference in knuckles]
            for image, knuckles in zip(references, found, strict=True)
        }
        stored = set(distinct(dataset, survey, references))  # a repeated upload adds nothing
        samples = [
            (image, crop, *reference)
            for image, knuckles in zip(references, found, strict=True)
            if image in stored
            for crop, reference in knuckles
        ]
        if not samples:
            raise UnusableDataError(_nothing_enrolled(dataset, survey))
        images, crops, self._templates, positions = zip(*samples, strict=True)
        self._positions = np.array(positions)
        self._subject_of = dataset.subject_of[list(images)]
        self.subjects = np.unique(self._subject_of)
        self.model, self.is_trained = self._train(crops, trained_on, seed, progress)
        self._vectors = self.model.vectors(crops)

    def gallery(self, subjects: Indices) -> Matcher:
        samples = np.flatnonzero(np.isin(self._subject_of, subjects))
        gallery = Matcher(self.model, lambda ids: {it: self._templates[it] for it in ids})
        subject_of, positions = self._subject_of[samples], self._positions[samples]
        gallery.add(
            samples.tolist(), subject_of.tolist(), self._vectors[samples], positions.tolist()
        )
        return gallery

    def _train(
        self, crops: Sequence[Crop], subjects: Indices, seed: int, progress: Progress
    ) -> tuple[FeatureModel, bool]:
        """The model that the service would end up with, and whether that is a trained one."""
        offered = np.flatnonzero(np.isin(self._subject_of, subjects))
        chosen = choose_samples({int(it): int(self._subject_of[it]) for it in offered}, seed)
        try:
            training = train(
                [crops[sample] for sample in chosen],
                self._subject_of[chosen].tolist(),
                self._positions[chosen].tolist(),
                None,
                lambda _, done: progress("Training", done),
                seed,
            )
        except TooFewSamplesError:
            return FeatureModel.builtin(), False
        progress("Training", 1)
        return training.model, True


def _enrolled(path: Path) -> list[tuple[Crop, Reference]]:
    shot = shot_of(path)
    probes = [] if fault_for_enrolment(shot.capture) else shot.probes
    return list(zip((probe.crop for probe in probes), references_of(probes), strict=True))


def _nothing_enrolled(dataset: Dataset, survey: Survey) -> str:
    reasons = survey.unreadable | {image: it.advice for image, it in survey.refused.items()}
    if not reasons:
        return "No reference image could be enrolled: they show regular patterns, not creases."
    first = min(reasons)
    return (
        f"No reference image could be enrolled. The first, {dataset.keys[first]}: {reasons[first]}"
    )
