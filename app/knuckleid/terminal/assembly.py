"""Putting a terminal together from what its installer has chosen."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from knuckleid.client.calls import Client
from knuckleid.schemas import DoorFault
from knuckleid.terminal.camera import Camera
from knuckleid.terminal.cards import CardReader
from knuckleid.terminal.display import Display, Line
from knuckleid.terminal.door import Terminal
from knuckleid.terminal.health import Condition
from knuckleid.terminal.outputs import Opener
from knuckleid.terminal.signals import Buzzer, Cue, Lamps, Signal, Speaker
from knuckleid.terminal.sources import Source


@dataclass(frozen=True)
class Parts:
    source: Source
    make_opener: Callable[[], Opener] | None = None
    card_reader: str | None = None
    lamps: Mapping[Cue, str] = field(default_factory=dict)
    buzzer: str | None = None
    speaker: bool = False
    public_keys: Path | None = None

    @contextmanager
    def opener(self) -> Iterator[Opener | None]:
        with ExitStack() as stack:
            yield stack.enter_context(closing(self.make_opener())) if self.make_opener else None

    @contextmanager
    def signals(self) -> Iterator[list[Signal]]:
        with ExitStack() as stack:
            signals: list[Signal] = [stack.enter_context(closing(Lamps(self.lamps)))]
            if self.buzzer:
                signals.append(stack.enter_context(closing(Buzzer(self.buzzer))))
            if self.speaker:
                signals.append(stack.enter_context(closing(Speaker())))
            yield signals


@contextmanager
def assembled(client: Client, parts: Parts, write: Callable[[Line], object]) -> Iterator[Terminal]:
    """The output comes last, so that at the end the door shuts before anything is waited for."""
    health = Condition()
    cards = None
    if parts.card_reader:
        cards = CardReader(parts.card_reader, partial(health.report, DoorFault.CARD_READER))
    with (
        Camera(parts.source, partial(health.report, DoorFault.CAMERA)) as camera,
        parts.signals() as signals,
        health.beating(client),
        parts.opener() as opener,
    ):
        display = Display(signals, write)
        yield Terminal(client, camera, opener, cards, display, health, parts.public_keys)
