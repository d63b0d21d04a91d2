"""Who is enrolled, who is a stranger, and which images meet."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.errors import UnusableDataError

USUAL_ENROLMENT = 3
STRANGER_EVERY = 3  # every third person stays out of the open-set gallery and of the training


@dataclass(frozen=True)
class Protocol:
    enrol: int  # each subject's first so many images are references
    probe_from: int  # its images from this one on are probes
    impostor_pairs: int
    seed: int

    @classmethod
    def for_dataset(
        cls, dataset: Dataset, enrol: int | None, probe_from: int | None, pairs: int, seed: int
    ) -> "Protocol":
        """By default, enrol three images, or fewer if most subjects would be left no probe."""
        sizes = np.bincount(dataset.subject_of)
        room = (probe_from or int(np.median(sizes))) - 1
        enrol = enrol or max(1, min(USUAL_ENROLMENT, room))
        probe_from = probe_from or enrol + 1
        if probe_from <= enrol:
            raise UnusableDataError(
                f"Probes from image {probe_from} on would overlap the {enrol} enrolled. "
                f"Start them at {enrol + 1} or later."
            )
        if probe_from > sizes.max():
            raise UnusableDataError(
                f"Probes start at image {probe_from}, but no subject has more than {sizes.max()}."
            )
        return cls(enrol, probe_from, pairs, seed)


@dataclass(frozen=True)
class Split:
    """Readable images by role, refused ones among them, and the subjects of the open set."""

    references: Indices
    probes: Indices
    repeats: Indices  # would be probes, but hold the same pixels as a reference
    members: Indices  # subjects
    strangers: Indices  # every distinct image of the other subjects


def split_images(dataset: Dataset, survey: Survey, protocol: Protocol) -> Split:
    readable = np.array(sorted(survey.digests), np.intp)
    references = readable[dataset.position_of[readable] <= protocol.enrol]
    later = readable[dataset.position_of[readable] >= protocol.probe_from]
    enrolled = {survey.digests[image] for image in references}
    repeats = np.array([it for it in later if survey.digests[it] in enrolled], np.intp)

    every = min(STRANGER_EVERY, dataset.n_people)
    is_member = dataset.person_of % every != every - 1
    outsiders = readable[~is_member[dataset.subject_of[readable]]]
    return Split(
        references=references,
        probes=np.setdiff1d(later, repeats),
        repeats=repeats,
        members=np.flatnonzero(is_member),
        strangers=distinct(dataset, survey, outsiders),
    )


def distinct(dataset: Dataset, survey: Survey, images: Indices) -> Indices:
    """Without those that repeat the pixels of an earlier one of their subject."""
    first = {(dataset.subject_of[it], survey.digests[it]): it for it in images[::-1]}
    return np.array(sorted(first.values()), np.intp)


def genuine_pairs(probe_subjects: Indices, reference_subjects: Indices) -> tuple[Indices, Indices]:
    """Positions in the two sorted lists, for every pair of one subject."""
    starts, counts = _own_references(probe_subjects, reference_subjects)
    probes, offsets = _locate(np.arange(counts.sum()), counts)
    return probes, starts[probes] + offsets


def impostor_pairs(
    probe_subjects: Indices, reference_subjects: Indices, most: int, rng: Generator
) -> tuple[Indices, Indices]:
    """Likewise for pairs of two subjects: so many, each as likely as any other, none twice."""
    starts, counts = _own_references(probe_subjects, reference_subjects)
    others = len(reference_subjects) - counts
    drawn = rng.choice(others.sum(), min(most, others.sum()), replace=False)
    probes, offsets = _locate(np.sort(drawn), others)
    return probes, offsets + counts[probes] * (offsets >= starts[probes])


def _own_references(probe_subjects: Indices, references: Indices) -> tuple[Indices, Indices]:
    starts = np.searchsorted(references, probe_subjects)
    return starts, np.searchsorted(references, probe_subjects, side="right") - starts


def _locate(numbers: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Among runs of these sizes, laid end to end: the run that each number is in, and where."""
    ends = sizes.cumsum()
    runs = np.searchsorted(ends, numbers, side="right")
    return runs, numbers - (ends - sizes)[runs]
