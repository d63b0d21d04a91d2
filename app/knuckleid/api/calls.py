"""A request with a key, and how it reaches the services.

A key is checked before any of the body is read, from memory where it was valid before. That only
lets the request go on: the key is read from SQL again, in the same hop to the pool as the work,
or before an error is reported. So a revocation holds at once, at the cost of no second hop.
"""

from collections.abc import Callable
from typing import Concatenate, ParamSpec

from fastapi import Request
from starlette.types import Receive

from knuckleid.api import uploads
from knuckleid.api.server.lanes import Lane, Result
from knuckleid.api.server.runtime import Runtime
from knuckleid.errors import UnauthenticatedError
from knuckleid.schemas import Caller
from knuckleid.services.access import Access, admit, authenticate, key_digest
from knuckleid.services.installation import Installation
from knuckleid.services.models.indexes import Indexes
from knuckleid.services.pictures import is_large

Rest = ParamSpec("Rest")


class Call(Request):
    """A kind of Request, so that FastAPI hands it to a route with no dependency to solve."""

    def __init__(self, request: Request, receive: Receive | None = None) -> None:
        super().__init__(request.scope, receive or request.receive)
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise UnauthenticatedError("Send an API key, as `Authorization: Bearer KEY`.")
        self.digest = key_digest(key.strip())
        self.runtime: Runtime = request.state.runtime
        self.lane: Lane = self.runtime.lane

    @property
    def indexes(self) -> Indexes:
        return self.runtime.indexes

    async def read_images(self) -> list[bytes]:
        images = await uploads.read_images(self)
        if any(map(is_large, images)):
            self.lane = self.runtime.lane_for_large_images
        return images

    async def presumed_caller(self) -> Caller:
        return self.runtime.callers.get(self.digest) or await self.caller()

    async def caller(self) -> Caller:
        self.runtime.callers.pop(self.digest, None)
        caller = await self.lane.run(lambda: authenticate(self.runtime.installation, self.digest))
        self.runtime.callers[self.digest] = caller
        return caller

    async def in_gallery(
        self,
        service: Callable[Concatenate[Access, Rest], Result],
        *args: Rest.args,
        **kwargs: Rest.kwargs,
    ) -> Result:
        """Run a service on the gallery that the path names."""
        installation, gallery = self.runtime.installation, self.path_params["gallery"]
        return await self.lane.run(
            lambda: service(admit(installation, self.digest, gallery), *args, **kwargs)
        )

    async def in_installation(
        self,
        service: Callable[Concatenate[Installation, Caller, Rest], Result],
        *args: Rest.args,
        **kwargs: Rest.kwargs,
    ) -> Result:
        installation = self.runtime.installation
        return await self.lane.run(
            lambda: service(installation, authenticate(installation, self.digest), *args, **kwargs)
        )
