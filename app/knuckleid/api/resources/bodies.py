"""Limits on a request's body while it streams: its size, its pace, and the memory of all."""

import asyncio
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from starlette.types import Message, Receive

from knuckleid.image_limits import MAX_REQUEST_BYTES
from knuckleid.settings import Settings

MAX_JSON_BYTES = 128 * 1024
_MIN_BYTES_A_SECOND = 16 * 1024
_SMALL_BYTES = 256 * 1024  # a door's crop, which gets in however many photos are being uploaded


class BodyLimits:
    """Watches the bodies that one process receives.

    It raises HTTPException, the only kind that FastAPI lets through.
    """

    def __init__(self, settings: Settings) -> None:
        self._patience = settings.upload_seconds
        self._budget = settings.upload_memory_mb << 20
        self._held = Counter[bytes]()  # bytes, by the digest of the key

    @contextmanager
    def limited(self, receive: Receive, key: bytes, *, is_json: bool) -> Iterator[Receive]:
        size, deadline = 0, math.inf

        async def limiting() -> Message:
            nonlocal size, deadline
            deadline = min(deadline, asyncio.get_running_loop().time() + self._patience)
            message = await _received_by(deadline, receive)
            length = len(message.get("body", b""))
            deadline += length / _MIN_BYTES_A_SECOND
            size += length
            self._held[key] += length
            self._check(size, key, is_json)
            return message

        try:
            yield limiting
        finally:
            self._held -= Counter({key: size})

    def _check(self, size: int, key: bytes, is_json: bool) -> None:
        if is_json and size > MAX_JSON_BYTES:
            raise HTTPException(413, f"The body is larger than {MAX_JSON_BYTES >> 10} kB")
        # Only the others count, so that a request as large as the limits allow can pass alone.
        of_key, of_all = self._held[key] - size, self._held.total() - size
        if size > _SMALL_BYTES:
            is_over = of_key > self._budget // 2 or of_all > self._budget
        else:
            is_over = of_key > self._budget // 2 + MAX_REQUEST_BYTES
        if is_over:
            raise HTTPException(503, "Too many uploads are under way. Try again")


async def _received_by(deadline: float, receive: Receive) -> Message:
    try:
        async with asyncio.timeout_at(deadline):
            return await receive()
    except TimeoutError:
        raise HTTPException(408, "The body came too slowly", {"Connection": "close"}) from None
