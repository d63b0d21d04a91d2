"""What each row of a member list says, as the fields of a subject."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from knuckleid.schemas import NewSubject
from knuckleid.schemas.members import ListField
from knuckleid.services.members.dates import Dates
from knuckleid.services.members.files import MISTAKEN_FOR_A_TIME
from knuckleid.services.members.table import ListLine
from knuckleid.text import canonical

_NOTHING = {"", "-", "\u2013", "\u2014", "n/a", "nan", "none", "null", "\\n", "0000-00-00"}
_YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0"], False
)
_FORMULA_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?]|#+)")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
# 77,30211 and 5.076.483 are one card each, and 111111 222222 may be two.
_SPLIT_NUMBER = re.compile(r"\d{1,4}, ?\d+(,\d+)*|\d{1,3}([.']\d{3}){2,}|\d+( \d{3,})+")
_TOTAL = re.compile(r"(grand |sub)?total\b.*", re.IGNORECASE)
_RULES = {
    "id": "it may have 128 characters, and no / or control character",
    "name": "it may have 200 characters, and no control character",
    "cards": "there may be 20, of 64 characters each, with no / or control character",
    "groups": 'there may be 100, of 100 characters each, with no " or control character',
}


@dataclass
class MemberEntry:
    """One row: the values that it gives a subject, or the fault that keeps it from being used."""

    line: ListLine
    id: str
    values: dict[str, Any] = field(default_factory=dict)
    photos: list[str] = field(default_factory=list)
    fault: str | None = None


def date_texts(lines: Sequence[ListLine]) -> set[str]:
    fields = ListField.VALID_FROM, ListField.VALID_UNTIL
    return {canonical(line.texts.get(each, "")) for line in lines for each in fields}


def read(line: ListLine, dates: Dates) -> MemberEntry:
    entry = MemberEntry(line, canonical(line.texts[ListField.ID]), fault=line.fault)
    if entry.fault:
        return entry
    values: dict[str, Any] = {}
    for name, text in line.texts.items():
        try:
            values |= _values(name, text, dates)
        except (ValueError, OverflowError) as error:
            entry.fault = f"{name}: {error}."
            return entry
    entry.id, entry.photos = values["id"], values.pop("photos", [])
    try:
        entry.values = NewSubject(**values).model_dump(exclude_unset=True, exclude={"id"})
    except ValidationError as error:
        fault = error.errors()[0]
        subject_field = str(fault["loc"][0])
        cause = fault.get("ctx", {}).get("error") or _RULES.get(subject_field, fault["msg"])
        entry.fault = f"{subject_field}: {cause}."
    return entry


def _values(name: ListField, typed: str, dates: Dates) -> dict[str, Any]:
    """An empty cell clears its field, except that it reinstates nobody."""
    text = canonical(typed)
    if text == MISTAKEN_FOR_A_TIME:
        raise ValueError("the spreadsheet has taken it for a time; format the column as text")
    if _FORMULA_ERROR.fullmatch(text):
        raise ValueError(f"the cell shows {text}, and no value")
    is_empty = text.casefold() in _NOTHING
    match name:
        case ListField.ID:
            return {"id": _subject_id(_as_digits(text))}
        case ListField.NAME:
            return {"name": text or None}
        case ListField.CARD:
            return {
                "cards": [card for part in _split(typed, ";|") for card in _cards(_as_digits(part))]
            }
        case ListField.GROUPS:
            return {"groups": _split(typed, ";|,")}
        case ListField.VALID_FROM:
            return {"valid_from": None if is_empty else dates.start(text)}
        case ListField.VALID_UNTIL:
            return {"valid_until": None if is_empty else dates.end(text)}
        case ListField.SUSPENDED:
            return {} if is_empty else {"suspended": _yes_or_no(text)}
        case ListField.PHOTO:
            return {"photos": _split(typed, ";|")}


def _as_digits(text: str) -> str:
    """A whole number in plain digits, if it is 12.0, in full width, or 1.25E+2 with none lost."""
    plain = unicodedata.normalize("NFKC", text)
    if whole := re.fullmatch(r"([0-9]+)(\.0+)?", plain):
        return whole[1]
    power = re.fullmatch(r"([1-9])[.,]([0-9]+)E\+([0-9]{1,2})", plain, re.IGNORECASE)
    return power[1] + power[2] if power and len(power[2]) == int(power[3]) < 15 else text


def _subject_id(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    if _ROUNDED.fullmatch(text):
        raise ValueError(f"a spreadsheet has rounded it to {text}; format the column as text")
    if _TOTAL.fullmatch(text):
        raise ValueError("this looks like a row of totals; delete it")
    return text


def _split(typed: str, separators: str) -> list[str]:
    if canonical(typed).casefold() in _NOTHING:
        return []
    return list(filter(None, map(canonical, re.split(f"[{separators}\r\n]", typed))))


def _cards(text: str) -> list[str]:
    if _SPLIT_NUMBER.fullmatch(text):
        raise ValueError(
            f"{text} may be one card or several; write 77:30211 for one, with ; between two"
        )
    return [text] if _ROUNDED.fullmatch(text) else _split(text, ",")


def _yes_or_no(text: str) -> bool:
    if text.casefold() not in _YES_OR_NO:
        raise ValueError(f"{text!r} is neither yes nor no")
    return _YES_OR_NO[text.casefold()]
