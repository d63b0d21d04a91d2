"""A card's number as the bits that a Wiegand reader sends."""

from knuckleid.terminal.outputs import OutputError


def wiegand(card: str | None, bits: int) -> bytes:
    """An even parity bit, the number, and an odd one, from the top of the first byte.

    The number is the facility code times 65,536 plus the card's own, as the service stores it.
    """
    if card is None:
        raise OutputError("The person has no card to report, or this door is not told cards.")
    size = bits - 2
    if not card.isdecimal() or (number := int(card)) >> size:
        raise OutputError(f"The person's card is no number that fits {bits} bits.")
    high, low = divmod(number, 1 << size // 2)
    framed = high.bit_count() % 2 << size + 1 | number << 1 | 1 - low.bit_count() % 2
    return (framed << -bits % 8).to_bytes((bits + 7) // 8)
