"""What is wrong with a request's fields, in words that can stand beside them in a form."""

from collections.abc import Mapping, Sequence
from typing import Any

from knuckleid.schemas.fields import ADVICE_BY_PATTERN

_PLACES = ("body", "query", "path", "header")
_UNFIT = "This is not a value that the field takes."
# By pydantic's type of error, whose context fills the gaps.
_ADVICE = {
    "missing": "Fill this in.",
    "string_too_short": "Fill this in.",
    "string_too_long": "Use at most {max_length} characters.",
    "too_short": "Give at least {min_length}.",
    "too_long": "Give at most {max_length}.",
    "greater_than": "Use a number above {gt}.",
    "greater_than_equal": "Use {ge} or more.",
    "less_than_equal": "Use {le} or less.",
    "enum": "Use {expected}.",
    "literal_error": "Use {expected}.",
    "dict_type": 'Use a JSON object, such as {{"team": "workshop"}}.',
    "url_parsing": "Give a whole address, such as https://doors.example/knuckleid.",
    "url_scheme": "Give an address that begins with https:// or http://.",
    "extra_forbidden": "Leave this out: there is no such field.",
}


def advice_by_field(faults: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """From the `errors()` of pydantic. A fault of the request as a whole has the field ""."""
    return {_field(fault["loc"]): _advice(fault) for fault in faults}


def _field(place: Sequence[object]) -> str:
    parts = place[1:] if place and place[0] in _PLACES else place
    return ".".join(map(str, parts)).encode(errors="replace").decode()


def _advice(fault: Mapping[str, Any]) -> str:
    context = fault.get("ctx", {})
    if fault["type"] == "value_error":  # one of our own checks, which says what it wants
        text = str(context["error"]).encode(errors="replace").decode()
        return f"{text[:1].upper()}{text[1:]}."
    if fault["type"] == "string_pattern_mismatch":
        return ADVICE_BY_PATTERN.get(context["pattern"], _UNFIT)
    return _ADVICE.get(fault["type"], _UNFIT).format(**context)
