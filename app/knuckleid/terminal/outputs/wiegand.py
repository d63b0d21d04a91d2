"""A card's number as the bits that a Wiegand reader sends."""

import re

from knuckleid.labels import card_number
from knuckleid.terminal.outputs import OutputError

# Bytes in hexadecimal are left out: which number a panel makes of them is anybody's guess.
_NUMERIC = re.compile(r" *[0-9]+ *(: *[0-9]+ *)?")


def wiegand(card: str | None, bits: int) -> bytes:
    """An even parity bit, the number, and an odd one, from the top of the first byte.

    The number is the facility code times 65,536 plus the card's own.
    """
    if card is None:
        raise OutputError("The person has no card to report, or this door is not told cards.")
    size = bits - 2
    stored = card_number(card) if _NUMERIC.fullmatch(card) else ""
    if not stored.isdecimal() or (number := int(stored)) >> size:
        raise OutputError(f"The person's card is no number that fits {bits} bits.")
    high, low = divmod(number, 1 << size // 2)
    framed = high.bit_count() % 2 << size + 1 | number << 1 | 1 - low.bit_count() % 2
    return (framed << -bits % 8).to_bytes((bits + 7) // 8)
