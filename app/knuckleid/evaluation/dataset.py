"""A folder of images, as subjects and the people whom they belong to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knuckleid.evaluation.errors import UnusableDataError
from knuckleid.folders import as_text, is_image, read_layout

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Dataset:
    """Images are numbered subject by subject, and everything else refers to them by number."""

    paths: list[Path]
    keys: list[str]  # of each image: its path within the folder
    subject_of: Indices  # of each image
    position_of: Indices  # of each image among its subject's, from 1
    subjects: list[str]
    person_of: Indices  # of each subject
    passed_over: list[str]

    @property
    def n_people(self) -> int:
        return int(self.person_of.max()) + 1


def read_dataset(root: Path) -> Dataset:
    layout, strays = read_layout(root)
    kept = [image for group in layout.values() for image in group]
    if len(layout) < 2:
        images = kept + [stray for stray in strays if is_image(stray)]
        raise UnusableDataError(
            f"Found {len(layout)} subjects among the {len(images)} images in {as_text(root)}, and "
            "need two or more. Give each subject a folder, or name the files SUBJECT_N."
        )
    sizes = [len(group) for group in layout.values()]
    return Dataset(
        paths=[root / image for image in kept],
        keys=[as_text(image) for image in kept],
        subject_of=np.repeat(np.arange(len(layout)), sizes),
        position_of=np.concatenate([np.arange(1, size + 1) for size in sizes]),
        subjects=list(layout),
        person_of=_people(list(layout)),
        passed_over=sorted(map(as_text, strays)),
    )


def _people(subjects: list[str]) -> Indices:
    """PERSON_PART names a person's finger; but employee_1, employee_2 and so on are people."""
    numbers: dict[str, int] = {}
    people = [numbers.setdefault(subject.split("_")[0], len(numbers)) for subject in subjects]
    return np.array(people) if len(numbers) > 1 else np.arange(len(subjects))
