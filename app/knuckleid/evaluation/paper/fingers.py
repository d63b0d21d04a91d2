"""The paper's split: 40 fingers, each with three images to train and two to test."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from knuckleid.evaluation.acquisition import Survey
from knuckleid.evaluation.dataset import Dataset, Indices
from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.evaluation.protocol import distinct
from knuckleid.progress import Progress

FINGERS = 40
TRAIN, TEST = 3, 2


class FingerImages(NamedTuple):
    """Images that all differ."""

    train: Indices
    test: Indices
    second_visit: Indices


def choose_fingers(
    dataset: Dataset, survey: Survey, second_visit_from: int, progress: Progress
) -> list[FingerImages]:
    """The first that have enough images. Only the images of those tried enter `survey`."""
    waiting = _one_a_person_first(dataset)
    fingers: dict[int, FingerImages] = {}
    while waiting and (missing := FINGERS - len(fingers)):
        tried, waiting = waiting[:missing], waiting[missing:]
        survey.add(dataset, np.flatnonzero(np.isin(dataset.subject_of, tried)).tolist(), progress)
        for subject in tried:
            own = np.flatnonzero(dataset.subject_of == subject)
            images = distinct(dataset, survey, np.setdiff1d(own, list(survey.unreadable)))
            is_later = dataset.position_of[images] >= second_visit_from
            train, test, _ = np.split(images[~is_later], [TRAIN, TRAIN + TEST])
            if len(test) == TEST:
                fingers[subject] = FingerImages(train, test, images[is_later])
    if len(fingers) < 2:
        raise UnusableDataError(
            f"The experiment needs two or more subjects with {TRAIN + TEST} different, readable "
            f"images before number {second_visit_from}, and found {len(fingers)}."
        )
    return [fingers[subject] for subject in sorted(fingers)]


def _one_a_person_first(dataset: Dataset) -> list[int]:
    """The paper counts users, so a person's second finger is taken only if people run out."""
    seen: Counter[int] = Counter()
    turns = []
    for person in dataset.person_of:
        turns.append(seen[person])
        seen[person] += 1
    return sorted(range(len(turns)), key=turns.__getitem__)
