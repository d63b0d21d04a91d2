"""The terminal's round: wait, send a presentation, open or refuse, and let the hand leave."""

import logging
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from knuckleid import errors
from knuckleid.client.calls import Client
from knuckleid.client.live import Live
from knuckleid.client.tokens import TokenChecker
from knuckleid.schemas import Answer, Decision, DoorFault
from knuckleid.terminal.camera import Camera, Frame
from knuckleid.terminal.cards import CardReader
from knuckleid.terminal.display import Display, Line
from knuckleid.terminal.health import SERVICE, Condition
from knuckleid.terminal.outputs import Opener, OutputError
from knuckleid.terminal.signals import Cue
from knuckleid.terminal.trust import token_checker

logger = logging.getLogger(__name__)

_POLL_SECONDS, _RETRY_SECONDS = 0.5, 1
_QUIET_SECONDS = 1  # with no usable hand and no motion, before it rests again
_CARD_SECONDS = 10  # for the hand that belongs to a card
# How long no hand must be seen, or no usable one, for the last to count as gone.
_ABSENT_SECONDS, _UNUSABLE_SECONDS = 0.4, 3
_NO_HAND = ("no_hand", "blank")
_FATAL = (
    errors.SetupError,
    errors.UnauthenticatedError,
    errors.ForbiddenError,
    errors.NotFoundError,
)
_REFUSALS = (errors.TooManyAttemptsError, errors.InvalidRequestError)
_CUES = {Decision.NO_MATCH: Cue.REFUSED, Decision.RETAKE: Cue.RETAKE}


@dataclass
class Terminal:
    client: Client
    camera: Camera
    opener: Opener | None
    cards: CardReader | None
    display: Display
    health: Condition
    public_keys: Path | None = None

    def __post_init__(self) -> None:
        self._handled_until = 0.0  # the motion up to then has been dealt with
        self._is_hand_decided = False

    def run(self) -> None:
        """Run until a video file ends. Only what an installer must mend is raised."""
        while not self.camera.has_ended:
            self.health.report(DoorFault.OUTPUT, self.opener.fault() if self.opener else None)
            self.display.rest(is_good=self.health.is_good)
            try:
                self._step(self._tokens)
            except _FATAL:
                raise
            except errors.KnuckleidError as error:
                self.health.report(SERVICE, str(error))
                time.sleep(_RETRY_SECONDS)

    @cached_property
    def _tokens(self) -> TokenChecker:
        return token_checker(self.client, self.public_keys)

    def _step(self, tokens: TokenChecker) -> None:
        if self._is_hand_decided:
            self._wait_for_departure()
        elif self.cards:
            if card := self.cards.take(_POLL_SECONDS):
                self._attend(tokens, card)
        elif self.camera.wait_for_motion(self._handled_until, _POLL_SECONDS):
            self._attend(tokens, None)

    def _attend(self, tokens: TokenChecker, card: str | None) -> None:
        with self.camera.attentive():
            if not (frame := self.camera.frame()):
                self._handled_until = time.monotonic()
                return
            try:
                with self.client.live(card=card) as live:
                    if (answer := self._present(live, frame)) is not None:
                        self._conclude(tokens, answer, card)  # before the socket's slow farewell
            except _REFUSALS as error:
                self._finish(Cue.REFUSED, _line_of(error))

    def _present(self, live: Live, frame: Frame | None) -> Answer | None:
        """Send the newest frames until the service answers. None if no hand comes, or no frame."""
        began, was_prompted = time.monotonic(), False
        while frame:
            reply, self._handled_until = live.send(frame.jpeg()), frame.at
            self.health.report(SERVICE, None)
            if reply.answer is not None:
                # The service also gives up on motion that is no hand, such as a busy corridor.
                is_nobody = reply.answer.decision is Decision.RETAKE and not was_prompted
                return None if is_nobody else reply.answer
            was_prompted |= reply.prompt != "show"
            self.display.prompt(reply.prompt, reply.advice)
            if reply.prompt == "show" and self._is_wait_over(began):
                break
            frame = self.camera.frame(after=frame.at)
        return None

    def _is_wait_over(self, began: float) -> bool:
        if self.cards:
            return self.cards.has_card() or time.monotonic() - began > _CARD_SECONDS
        return time.monotonic() - self.camera.moved_at > _QUIET_SECONDS

    def _conclude(self, tokens: TokenChecker, answer: Answer, card: str | None) -> None:
        line = answer.model_dump(mode="json", exclude={"token"})
        if answer.decision is not Decision.MATCH:
            self._finish(_CUES[answer.decision], line | {"opened": False})
            return
        try:
            claims = tokens.check(answer.token, answer.subject_id)
            if claims.operation != ("verify" if card else "identify"):
                raise errors.InvalidTokenError("The token is of another kind of attempt.")
            if self.opener:
                self.opener.open(claims)
        except errors.InvalidTokenError as error:
            # No line may say "match" then: a program that reads them might open.
            logger.error("The door stays shut: %s", error)
            self._finish(Cue.FAULT, _line_of(error))
        except OutputError as error:
            logger.error("The door stays shut: %s", error)
            self._finish(Cue.FAULT, line | {"opened": False, "detail": str(error)})
        else:
            self._finish(Cue.OPEN, line | {"opened": self.opener is not None})

    def _finish(self, cue: Cue, line: Line) -> None:
        self._is_hand_decided = True
        if self.cards:
            self.cards.take(0)  # some readers repeat a card for as long as it is held
        self.display.result(cue, line)

    def _wait_for_departure(self) -> None:
        """Return once the hand has gone or the camera fails. The service judges, at no cost."""
        seen_at = looked_at = time.monotonic()
        is_usable = False
        while frame := self.camera.frame(after=looked_at):
            if is_usable and self.camera.moved_at <= seen_at:  # as it was: no need to ask
                looked_at = frame.at
                continue
            found = self.client.inspect(frame.jpeg())
            if found.usable or is_usable:
                seen_at = frame.at
            is_usable, looked_at = found.usable, frame.at
            patience = _ABSENT_SECONDS if found.reason in _NO_HAND else _UNUSABLE_SECONDS
            if frame.at - seen_at > patience:
                self._is_hand_decided, self._handled_until = False, frame.at
                return


def _line_of(error: errors.KnuckleidError) -> Line:
    return {"error": error.code, "detail": str(error)}
