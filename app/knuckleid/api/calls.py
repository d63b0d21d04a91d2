"""A request with a key, and how it reaches the services.

A key is checked before any of the body is read, from memory where it was valid before. That only
lets the request go on: the key is read from SQL again, in the same hop to the pool as the work,
or before an error is reported. So a revocation holds at once, at the cost of no second hop.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Concatenate, ParamSpec

from fastapi import Request
from starlette.types import Message

from knuckleid.api import uploads
from knuckleid.api.resources.decoders import ImageWork
from knuckleid.api.resources.pools import Result
from knuckleid.api.resources.runtime import Runtime
from knuckleid.errors import UnauthenticatedError, UnavailableError
from knuckleid.schemas import Caller
from knuckleid.services.access import Access, admit, authenticate, key_digest
from knuckleid.services.installation import Installation
from knuckleid.services.models.indexes import Indexes

Rest = ParamSpec("Rest")

_RECHECK_SECONDS = 1  # how soon a revocation ends an upload


class Call(Request):
    """A request with a key. Being a Request, it reaches a route with no dependency to solve."""

    def __init__(self, request: Request) -> None:
        super().__init__(request.scope, request.receive)
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not key.strip():
            raise UnauthenticatedError("Send an API key, as `Authorization: Bearer KEY`.")
        self.digest = key_digest(key.strip())
        self.runtime: Runtime = request.state.runtime
        self._receive_unlimited = request.receive
        self.texts: dict[bytes, bytearray] = {}  # the parts that `read_images` found beside them
        self._images: ImageWork | None = None

    @property
    def indexes(self) -> Indexes:
        return self.runtime.indexes

    def require_room(self) -> None:
        self.runtime.pool.require_room(self._known_digest)

    @contextmanager
    def limiting_body(self, *, is_json: bool) -> Iterator[None]:
        """Hold the body to the limits, and stop reading it once the key is revoked."""
        checked_at = time.monotonic()

        async def receive() -> Message:
            nonlocal checked_at
            if time.monotonic() > checked_at + _RECHECK_SECONDS:
                with suppress(UnavailableError):  # it is checked again before any work
                    await self.caller()
                checked_at = time.monotonic()
            return await limited()

        with self.runtime.bodies.limited(self.receive, self.digest, is_json=is_json) as limited:
            self._receive = receive
            yield

    async def read_images(self) -> list[bytes]:
        images, self.texts = await uploads.read_images(self)
        self._images = ImageWork(images, self.runtime.decoders)
        return images

    async def presumed_caller(self) -> Caller:
        return self.runtime.callers.get(self.digest) or await self.caller()

    async def caller(self) -> Caller:
        return await self.runtime.authenticate(self.digest)

    async def in_gallery(
        self,
        service: Callable[Concatenate[Access, Rest], Result],
        *args: Rest.args,
        **kwargs: Rest.kwargs,
    ) -> Result:
        """Run a service on the gallery that the path names."""
        installation, gallery = self.runtime.installation, self.path_params["gallery"]
        return await self._run(
            lambda: service(admit(installation, self.digest, gallery), *args, **kwargs)
        )

    async def in_installation(
        self,
        service: Callable[Concatenate[Installation, Caller, Rest], Result],
        *args: Rest.args,
        **kwargs: Rest.kwargs,
    ) -> Result:
        installation = self.runtime.installation
        return await self._run(
            lambda: service(installation, authenticate(installation, self.digest), *args, **kwargs)
        )

    @property
    def _known_digest(self) -> bytes:
        return self.runtime.share_of(self.digest)

    async def _run(self, work: Callable[[], Result]) -> Result:
        if (images := self._images) is None:
            return await self.runtime.pool.run(work, self._known_digest)
        pool = self.runtime.pool_for_costly_images if images.is_costly else self.runtime.pool
        watching = asyncio.create_task(self._abandon_on_disconnect(images))
        try:
            return await pool.run(lambda: images.run(work), self._known_digest)
        finally:
            watching.cancel()

    async def _abandon_on_disconnect(self, images: ImageWork) -> None:
        while (await self._receive_unlimited())["type"] != "http.disconnect":
            pass
        images.abandon()
