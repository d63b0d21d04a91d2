"""Tell who is at the door from a picture of a finger knuckle."""

from typing import TYPE_CHECKING

from knuckleid.errors import KnuckleidError

__all__ = ["Client", "KnuckleidError"]

if TYPE_CHECKING:
    from knuckleid.client.calls import Client
else:

    def __getattr__(name: str) -> type:
        """Load the client on first use: the server, the worker and --help do not need httpx."""
        if name != "Client":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from knuckleid.client.calls import Client

        return Client
