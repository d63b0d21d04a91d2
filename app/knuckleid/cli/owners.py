"""Whose each image in a folder is, for an import.

Read wrongly, a folder puts several people under one id, and each could then pass as any. What
tells a picture's number from a person's is that it comes again for the next subject.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path

from knuckleid.errors import InvalidRequestError
from knuckleid.folders import Layout, as_text, by_folder

_SIDE = r"(?:[_ -](?:left|right))?"
_NUMBERED = re.compile(rf"(?P<subject>.+?){_SIDE}(?:_(?P<number>\d+))?{_SIDE}", re.I | re.S)
_WHOLE = re.compile(rf"(?P<subject>.+?){_SIDE}", re.I | re.S)
_LIKE_AN_ID = re.compile(r"\d+|\D+")  # a camera's names mix digits with letters or signs
_MOST_PICTURES = 999  # a higher number is a member's, a date or a time


class By(StrEnum):
    """What gives an image's subject."""

    FOLDER = "folder"
    PREFIX = "prefix"
    NAME = "name"


def assign(images: list[Path], by: By | None, subfolders: bool) -> Layout:
    """Without `by`, take folders or names, whichever cover more, and refuse what is in doubt."""
    if by is None:
        in_folders = 2 * sum(len(image.parts) > 1 for image in images) >= len(images)
        layout = assign(images, By.FOLDER if in_folders else By.PREFIX, subfolders)
        if not (in_folders and subfolders):
            _refuse_if_in_doubt(layout, _ids_in_a_folder if in_folders else _numbers_after_a_prefix)
        return layout
    layout = by_folder(images) if by is By.FOLDER else _by_name(images, by)
    if not layout:
        raise InvalidRequestError(
            "Found no subject. Give each a folder of images, or name each file by its subject."
        )
    nested = next((it for group in layout.values() for it in group if len(it.parts) > 2), None)
    if nested and by is By.FOLDER and not subfolders:
        raise InvalidRequestError(
            f"{as_text(nested)} lies in a folder within a folder. Name the folder that holds one "
            f"folder a subject or, if all of {as_text(nested.parts[0])} is one, add --subfolders."
        )
    return layout


def _by_name(images: list[Path], by: By) -> Layout:
    """Prefixes count at the top alone, since each folder may have its own `IMG_1`."""
    layout: Layout = defaultdict(list)
    for image in images:
        if by is By.NAME or len(image.parts) == 1:
            layout[_part(image, _WHOLE if by is By.NAME else _NUMBERED, "subject")].append(image)
    return layout


def _part(image: Path, pattern: re.Pattern[str], name: str) -> str:
    found = pattern.fullmatch(as_text(image.stem))
    return (found and found[name]) or ""


def _ids_in_a_folder(subject: str, images: list[Path], is_alone: bool) -> set[str]:
    """The file names that could be people's ids. In the only folder, any could."""
    names = {_part(image, _WHOLE, "subject") for image in images}
    if not is_alone:  # ana_1 and ben_1 are two people, and 20270101_1015 is a time
        names = {re.sub(r"^(\D+|\d+)_\d{1,2}$", r"\1", name) for name in names}
    own = re.compile(rf"{re.escape(subject)}([_ -].*)?|left|right", re.I)
    others = {name for name in names if not own.fullmatch(name)}
    return {name for name in others if is_alone or _LIKE_AN_ID.fullmatch(name)}


def _numbers_after_a_prefix(_subject: str, images: list[Path], _is_alone: bool) -> set[str]:
    return {str(int(number)) for it in images if (number := _part(it, _NUMBERED, "number"))}


def _refuse_if_in_doubt(
    layout: Layout, marks_of: Callable[[str, list[Path], bool], set[str]]
) -> None:
    """`marks_of` gives what sets one subject's files apart, and might set people apart."""
    marks = {name: marks_of(name, images, len(layout) == 1) for name, images in layout.items()}
    uses = Counter(mark for own in marks.values() for mark in own)
    none_recur = all(count == 1 for count in uses.values())
    for name, own in marks.items():
        if len(own) > 1 and (none_recur or any(map(_is_high, own))):
            first, *_, last = layout[name]
            way = By.FOLDER if len(first.parts) > 1 else By.PREFIX
            raise InvalidRequestError(
                f"{as_text(first)} and {as_text(last)} would go to one subject, {name!r}, but may "
                f"be of different people. If they are one, add `--by {way}`. If each file is "
                f"named by its subject's id, add `--by {By.NAME}`."
            )


def _is_high(mark: str) -> bool:
    return mark.isdecimal() and int(mark) > _MOST_PICTURES
