"""When two card numbers, or two group names, are the same although they are written differently."""

import re
import unicodedata

from knuckleid.text import canonical

_FACILITY_AND_NUMBER = re.compile(r"([0-9]+) *: *([0-9]+)")
_DECIMAL = re.compile(r"([0-9]+)(?:\.0+)?")
_BYTES = re.compile(r"[0-9a-f]{2}(?:[: -][0-9a-f]{2}){3,}")
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+e\+?|e\+)[0-9]+")
_NUMBER_BITS = 16  # of a card's own number, in the 26- and 34-bit Wiegand formats


def folded(text: str) -> str:
    """Text without its letter case, its Unicode form, curly apostrophes and spare spaces."""
    return canonical(unicodedata.normalize("NFKC", text).casefold()).replace("\u2019", "'")


def card_number(written: str) -> str:
    """The one form of all the ways to write a card. Raises ValueError if it cannot be one."""
    text = folded(written)
    if not text.strip("."):
        raise ValueError("a card needs more than spaces and dots")
    if _ROUNDED.fullmatch(text):
        raise ValueError(f"a spreadsheet has rounded the card {written}; format its column as text")
    if parts := _FACILITY_AND_NUMBER.fullmatch(text):
        facility, number = map(int, parts.groups())
        # Where a part is longer the format is unknown, and 1:65536 must not become 2:0.
        fits = max(facility, number) < 1 << _NUMBER_BITS
        return str(facility << _NUMBER_BITS | number) if fits else f"{facility}:{number}"
    if _BYTES.fullmatch(text):
        text = re.sub("[: -]", "", text)
    return str(int(decimal[1])) if (decimal := _DECIMAL.fullmatch(text)) else text
