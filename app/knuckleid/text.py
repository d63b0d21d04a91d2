"""When two pieces of text that people typed count as the same."""

import re
import unicodedata

# Zero-width spaces, direction marks and the byte order mark, which come along when text is pasted.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_APOSTROPHES = "'`\u00b4\u02b9\u02bb\u02bc\u2018\u2019\u2032\uff07"
_WITHOUT_APOSTROPHES = str.maketrans("", "", _APOSTROPHES)
# Letters that Unicode does not split into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "đ": "d", "ð": "d", "\u0131": "i", "ł": "l", "ø": "o", "œ": "oe", "þ": "th"}
)


def canonical(text: str) -> str:
    """The one spelling of all that look like the text: in NFC, with single, inner spaces only."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def searchable(text: str) -> str:
    """The text without case, accents and apostrophes, as a search compares it."""
    split = unicodedata.normalize("NFKD", canonical(text).translate(_WITHOUT_APOSTROPHES))
    letters = "".join(each for each in split.casefold() if not unicodedata.combining(each))
    return letters.translate(_PLAIN_LETTERS)
