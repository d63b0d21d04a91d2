"""A folder of images, as subjects and the people whom they belong to."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knuckleid.evaluation.errors import UnusableDataError

Indices = NDArray[np.intp]
Layout = dict[str, list[Path]]  # subject -> images

IMAGE_SUFFIXES = (
    ".bmp",
    ".gif",
    ".heic",
    ".heif",
    ".jpeg",
    ".jpg",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
)
# macOS and Synology keep a small file with an image's name, for each image, under such names.
HIDDEN_PREFIXES = (".", "__MACOSX", "@eaDir")
FLAT_NAME = re.compile(r"(?P<subject>.+)_\d+")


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
    """Take a folder per subject, or files named SUBJECT_N: whichever holds more of the images."""
    files = sorted(_files(root), key=_natural_order)
    images = [file for file in files if _is_image(file)]
    layout = max(_by_folder(images), _by_name(images), key=lambda it: sum(map(len, it.values())))
    if len(layout) < 2:
        raise UnusableDataError(
            f"Found {len(layout)} subjects among the {len(images)} images in {_text(root)}, and "
            "need two or more. Give each subject a folder, or name the files SUBJECT_N."
        )
    kept = [image for group in layout.values() for image in group]
    sizes = [len(group) for group in layout.values()]
    return Dataset(
        paths=[root / image for image in kept],
        keys=[_text(image) for image in kept],
        subject_of=np.repeat(np.arange(len(layout)), sizes),
        position_of=np.concatenate([np.arange(1, size + 1) for size in sizes]),
        subjects=list(layout),
        person_of=_people(list(layout)),
        passed_over=sorted(map(_text, set(files) - set(kept))),
    )


def _files(root: Path) -> list[Path]:
    """A folder that cannot be listed stands as a file, so that it is named as passed over."""
    found: list[Path] = []
    tree = os.walk(root, onerror=lambda it: found.append(Path(it.filename)), followlinks=True)
    for folder, _, names in tree:
        found.extend(Path(folder, name) for name in names)
    return [file.relative_to(root) for file in found]


def _is_image(file: Path) -> bool:
    is_hidden = any(part.startswith(HIDDEN_PREFIXES) for part in file.parts)
    return file.suffix.lower() in IMAGE_SUFFIXES and not is_hidden


def _natural_order(file: Path) -> tuple[list[list[int | str]], Path]:
    """2 comes before 10, and case does not matter."""
    split = [re.split(r"(\d+)", part.casefold()) for part in file.parts]
    return [[int(it) if it.isdecimal() else it for it in pieces] for pieces in split], file


def _by_folder(images: list[Path]) -> Layout:
    layout: Layout = defaultdict(list)
    for image in images:
        if len(image.parts) > 1:
            layout[_text(image.parts[0])].append(image)
    return layout


def _by_name(images: list[Path]) -> Layout:
    layout: Layout = defaultdict(list)
    for image in images:
        if len(image.parts) == 1 and (name := FLAT_NAME.fullmatch(image.stem)):
            layout[_text(name["subject"])].append(image)
    return layout


def _people(subjects: list[str]) -> Indices:
    """PERSON_PART names a person's finger; but employee_1, employee_2 and so on are people."""
    numbers: dict[str, int] = {}
    people = [numbers.setdefault(subject.split("_")[0], len(numbers)) for subject in subjects]
    return np.array(people) if len(numbers) > 1 else np.arange(len(subjects))


def _text(name: Path | str) -> str:
    """A file name that can be printed and stored, whichever encoding it was saved in."""
    return os.fsencode(Path(name).as_posix()).decode(errors="backslashreplace")
