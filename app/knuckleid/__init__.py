"""Tell who is at the door from a picture of a finger knuckle."""

from importlib import import_module
from typing import TYPE_CHECKING

from knuckleid.errors import KnuckleidError

__all__ = ["Client", "KnuckleidError", "TokenChecker"]

if TYPE_CHECKING:
    from knuckleid.client.calls import Client
    from knuckleid.client.tokens import TokenChecker
else:

    def __getattr__(name: str) -> type:
        """Load the client on first use: the server, the worker and --help do not need httpx."""
        modules = {"Client": "calls", "TokenChecker": "tokens"}
        if name not in modules:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"knuckleid.client.{modules[name]}"), name)
