"""Claiming GPIO pins through gpiozero, with errors that say what to mend."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from knuckleid.errors import SetupError


@contextmanager
def claiming(pin: str) -> Iterator[Any]:
    """Yields the gpiozero module."""
    try:
        import gpiozero
    except ImportError:
        raise SetupError("GPIO pins need the extra: pip install 'knuckleid[door]'.") from None
    try:
        with warnings.catch_warnings(action="ignore"):  # one for each driver that it tries
            yield gpiozero
    except gpiozero.BadPinFactory:
        raise SetupError(
            "No GPIO driver works. On a Raspberry Pi, install lgpio and join the group `gpio`."
        ) from None
    except Exception as error:  # each driver has its own kinds
        raise SetupError(f"The pin {pin} cannot be used: {error}") from None
