"""The WebSocket of a live presentation. docs/live-protocol.md has its messages."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import TypeAdapter, ValidationError
from starlette.types import Message

from knuckleid import errors
from knuckleid.api import problems
from knuckleid.api.guard import GALLERY, STAFF, STAFF_AND_DOORS, require_rights
from knuckleid.api.resources.pools import Result
from knuckleid.api.resources.runtime import Runtime
from knuckleid.api.resources.sockets import Pace
from knuckleid.errors import KnuckleidError
from knuckleid.schemas.live import LiveOpening, LiveProblem, LiveReply
from knuckleid.services.access import admit, key_digest
from knuckleid.services.decisions.claims import Claim
from knuckleid.services.live.attempt import AttemptSession
from knuckleid.services.live.enrolment import EnrolmentSession
from knuckleid.services.live.session import KEY_CHECK_SECONDS, Session

logger = logging.getLogger(__name__)
router = APIRouter()

_OPENING_SECONDS = 5
_OBJECT = TypeAdapter(dict[str, Any])


@router.websocket(GALLERY + "/live")
async def live(socket: WebSocket) -> None:
    with suppress(WebSocketDisconnect):
        await socket.accept()
        last = await _last_reply(socket)
        await socket.send_text(last.model_dump_json())
        await socket.close(problems.close_code(last.error), last.error.code if last.error else "")


@router.websocket("/{path:path}")
async def other(socket: WebSocket) -> None:
    """Refuse any other WebSocket, which the static files would fail on."""
    await socket.close(problems.close_code(problems.describe(errors.NotFoundError())))


async def _last_reply(socket: WebSocket) -> LiveReply:
    try:
        return await _Conversation(socket, await _first_message(socket)).hold()
    except WebSocketDisconnect:
        raise
    except Exception as raised:
        if not isinstance(raised, KnuckleidError):
            logger.exception("A live presentation failed.")
        error = problems.translate(raised)
        problem = LiveProblem(**vars(problems.describe(error)), retry_after=error.retry_after)
        return LiveReply(advice=problem.detail, error=problem)


class _Conversation:
    """A socket from its first message to its last reply."""

    def __init__(self, socket: WebSocket, first_message: dict[str, Any]) -> None:
        self._socket, self._first_message = socket, first_message
        self._runtime: Runtime = socket.state.runtime
        self._digest = key_digest(first_message["key"].strip())

    async def hold(self) -> LiveReply:
        opening = await self._admit()
        with self._runtime.sockets.holding(self._digest):
            session = await self._run(lambda: self._start(opening))
            self._socket.state.has_key = True
            last = None
            try:
                last = await self._exchange(session)
                return last
            finally:
                with suppress(KnuckleidError):  # the first error is the one to report
                    last = last or await self._run(session.abandon)
                if last and last.answer:
                    self._socket.state.outcome = last.answer.decision, {}

    async def _admit(self) -> LiveOpening:
        """As over HTTP, a key that is not valid comes before whatever else is wrong."""
        caller = await self._runtime.authenticate(self._digest)
        roles = STAFF if self._first_message.get("enrol") else STAFF_AND_DOORS
        require_rights(caller, roles, self._socket.path_params["gallery"])
        try:
            return LiveOpening.model_validate(self._first_message)
        except ValidationError as error:
            raise errors.InvalidRequestError.listing(error.errors()) from None

    def _start(self, opening: LiveOpening) -> Session:
        runtime, digest = self._runtime, self._digest
        access = admit(runtime.installation, digest, self._socket.path_params["gallery"])
        if opening.enrol:
            return EnrolmentSession(access, digest, runtime.indexes, opening.enrol)
        claimed = opening.card or opening.subject_id
        claim = Claim(claimed, is_card=bool(opening.card)) if claimed else None
        return AttemptSession(access, digest, runtime.indexes, claim)

    async def _exchange(self, session: Session) -> LiveReply:
        pace = Pace()
        while True:
            frame = await self._next_frame(session)
            reply = await self._run(partial(session.feed, frame, at := time.monotonic()))
            if reply.is_last:
                return reply
            session.note_reply(at, time.monotonic())
            await pace.wait()
            await self._socket.send_text(reply.model_dump_json())

    async def _next_frame(self, session: Session) -> bytes:
        patience = self._runtime.installation.settings.upload_seconds
        deadline = time.monotonic() + patience
        while not (message := await _receive(self._socket, min(patience, KEY_CHECK_SECONDS))):
            await self._run(session.check_key)
            if time.monotonic() >= deadline:
                raise errors.RequestTooSlowError(f"No frame came for {patience:g} seconds.")
        if not isinstance(frame := message.get("bytes"), bytes):
            raise errors.InvalidRequestError("Send each frame as a binary message.")
        return frame

    async def _run(self, work: Callable[[], Result]) -> Result:
        return await self._runtime.pool.run(work, self._digest)


async def _first_message(socket: WebSocket) -> dict[str, Any]:
    message = await _receive(socket, _OPENING_SECONDS) or {}
    with suppress(ValidationError):
        fields = _OBJECT.validate_json(message.get("text") or "")
        if isinstance(fields.get("key"), str):
            return fields
    raise errors.UnauthenticatedError(
        f'Send {{"key": KEY}} as the first message, as text, within {_OPENING_SECONDS} seconds.'
    )


async def _receive(socket: WebSocket, seconds: float) -> Message | None:
    try:
        async with asyncio.timeout(seconds):
            message = await socket.receive()
    except TimeoutError:
        return None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message
