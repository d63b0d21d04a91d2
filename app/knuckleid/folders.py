"""Which images in a folder are whose."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Layout = dict[str, list[Path]]  # subject -> images

IMAGE_SUFFIXES = (
    ".avif",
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


def read_layout(
    root: Path, assign: Callable[[list[Path]], Layout] | None = None
) -> tuple[Layout, list[Path]]:
    """Give the images to subjects with `assign`, and also return the files that it passes over.

    Without it, take a folder per subject, or files named SUBJECT_N: whichever holds more of the
    images. All paths are relative to `root`.
    """
    files = sorted(_files(root), key=_natural_order)
    layout = (assign or _by_folder_or_name)([file for file in files if is_image(file)])
    kept = {image for group in layout.values() for image in group}
    return layout, [file for file in files if file not in kept]


def _by_folder_or_name(images: list[Path]) -> Layout:
    return max(by_folder(images), _by_name(images), key=lambda it: sum(map(len, it.values())))


def _files(root: Path) -> list[Path]:
    """A folder that cannot be listed stands as a file, so that it is named as passed over."""
    found: list[Path] = []
    tree = os.walk(root, onerror=lambda it: found.append(Path(it.filename)), followlinks=True)
    for folder, _, names in tree:
        found.extend(Path(folder, name) for name in names)
    return [file.relative_to(root) for file in found]


def is_image(file: Path) -> bool:
    is_hidden = any(part.startswith(HIDDEN_PREFIXES) for part in file.parts)
    return file.suffix.lower() in IMAGE_SUFFIXES and not is_hidden


def _natural_order(file: Path) -> tuple[list[list[int | str]], Path]:
    """2 comes before 10, and case does not matter."""
    split = [re.split(r"(\d+)", part.casefold()) for part in file.parts]
    return [[int(it) if it.isdecimal() else it for it in pieces] for pieces in split], file


def by_folder(images: list[Path]) -> Layout:
    layout: Layout = defaultdict(list)
    for image in images:
        if len(image.parts) > 1:
            layout[as_text(image.parts[0])].append(image)
    return layout


def _by_name(images: list[Path]) -> Layout:
    layout: Layout = defaultdict(list)
    for image in images:
        if len(image.parts) == 1 and (name := FLAT_NAME.fullmatch(image.stem)):
            layout[as_text(name["subject"])].append(image)
    return layout


def as_text(name: Path | str) -> str:
    """A file name that can be printed and stored, whichever encoding it was saved in."""
    return os.fsencode(Path(name).as_posix()).decode(errors="backslashreplace")
