"""Single values, with their limits and examples."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field

from knuckleid.labels import card_number, folded

MAX_IMAGES = 32
MAX_METADATA_BYTES = 16 * 1024
MAX_METADATA_DEPTH = 16
MAX_ID_LENGTH = 128

_TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)")


def _rfc_3339(value: object) -> object:
    """Left to itself, pydantic would read 20301231 as seconds since 1970."""
    if not (isinstance(value, datetime) or (isinstance(value, str) and _TIME.fullmatch(value))):
        raise ValueError("a time must be like 2030-01-31T09:00:00Z or 2030-01-31T09:00:00+01:00")
    return value


def _storable_time(moment: datetime) -> datetime:
    # By the instant, with a day to spare, so that what passes in one zone passes in every other.
    if not datetime(1899, 12, 31, tzinfo=UTC) <= moment < datetime(9999, 1, 2, tzinfo=UTC):
        raise ValueError("the year must be from 1900 to 9998")
    return moment


def _is_deeper(value: object, levels: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(levels == 0 or _is_deeper(each, levels - 1) for each in inner)


def _storable_json(value: dict[str, Any]) -> dict[str, Any]:
    if _is_deeper(value, MAX_METADATA_DEPTH):
        raise ValueError(f"it may be nested at most {MAX_METADATA_DEPTH} deep")
    if len(json.dumps(value, ensure_ascii=False, allow_nan=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"at most {MAX_METADATA_BYTES} bytes of JSON fit")
    return value


def _trimmed(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be blank")
    return text.strip()


def _whole_card(card: str) -> str:
    card_number(card)
    return card


def _distinct(identity: Callable[[str], str]) -> AfterValidator:
    """Keeps the first of the items of a list that are the same."""

    def keep_first(items: list[str]) -> list[str]:
        firsts: dict[str, str] = {}
        for item in items:
            firsts.setdefault(identity(item), item)
        return list(firsts.values())

    return AfterValidator(keep_first)


_ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
# No slash, and not dots alone, since it is a part of paths.
_SEGMENT = r"^\.*[^\x00-\x1f\x7f/.][^\x00-\x1f\x7f/]*$"
_GALLERY = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
_GROUP = r'^[^\x00-\x1f\x7f,;"]+$'  # commas and semicolons separate the groups in a member list
ADVICE_BY_PATTERN = {
    _ONE_LINE: "Keep to one line, with no tabs.",
    _SEGMENT: "Leave out slashes and tabs, and do not use dots alone.",
    _GALLERY: "Use up to 64 plain letters, digits, - and _, and begin with a letter or digit.",
    _GROUP: "Leave out commas, semicolons and quotation marks.",
}

Id = Annotated[int, Field(ge=1, le=2**53, examples=[7])]
Count = Annotated[int, Field(examples=[3])]
Fraction = Annotated[float, Field(examples=[0.5])]
Score = Annotated[float, Field(examples=[14.2])]
Moment = Annotated[
    AwareDatetime,
    BeforeValidator(_rfc_3339),
    AfterValidator(_storable_time),
    Field(examples=["2030-01-31T09:00:00Z"]),
]
Line = Annotated[str, Field(max_length=200, pattern=_ONE_LINE)]
GalleryName = Annotated[str, Field(pattern=_GALLERY, examples=["default"])]
SubjectId = Annotated[
    str, Field(max_length=MAX_ID_LENGTH, pattern=_SEGMENT, examples=["employee-17"])
]
SubjectName = Annotated[Line, Field(examples=["Employee 17"])]
GroupName = Annotated[
    str, Field(max_length=100, pattern=_GROUP, examples=["staff"]), AfterValidator(_trimmed)
]
Groups = Annotated[list[GroupName], Field(max_length=100), _distinct(folded)]
Card = Annotated[
    str,
    Field(max_length=64, pattern=_SEGMENT, examples=["77:30211"]),
    AfterValidator(_trimmed),
    AfterValidator(_whole_card),
]
Cards = Annotated[list[Card], Field(max_length=20), _distinct(card_number)]
KeyName = Annotated[Line, Field(min_length=1, examples=["front-door"])]
Metadata = Annotated[
    dict[str, Any], AfterValidator(_storable_json), Field(examples=[{"team": "workshop"}])
]
Rate = Annotated[float, Field(ge=1e-9, le=0.05, examples=[0.001])]
# Strict, since `true` would else be one day.
Days = Annotated[float, Field(strict=True, gt=0, le=36_500, examples=[365])]
Png = Annotated[str, Field(description="A PNG file in base64.", examples=["iVBORw0KGgo="])]
Quality = Annotated[dict[str, float], Field(examples=[{"brightness": 0.52}])]
Outline = Annotated[
    list[tuple[float, float]],
    Field(
        description="Four corners, in pixels of the upright picture.",
        examples=[[[0, 0], [220, 0], [220, 110], [0, 110]]],
    ),
]
