"""The ways to open a door. Each loads its library only when it is used."""

from typing import Protocol

from knuckleid.client.tokens import Claims
from knuckleid.errors import SetupError


class OutputError(SetupError):
    """The door could not be opened."""


class Opener(Protocol):
    def open(self, claims: Claims) -> None:
        """Open for the subject of a checked token, and return at once. It shuts by itself."""

    def fault(self) -> str | None:
        """What would keep it from opening now."""

    def close(self) -> None:
        """Leave the door shut, and let go of the hardware."""
