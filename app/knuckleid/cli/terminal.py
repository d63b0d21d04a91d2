"""`knuckleid door`."""

import signal
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from knuckleid.cli.printing import AsJson, say, say_json
from knuckleid.cli.remote import connect
from knuckleid.errors import SetupError
from knuckleid.logs import configure_logging

if TYPE_CHECKING:
    from knuckleid.terminal.outputs import Opener
    from knuckleid.terminal.signals import Cue

_SECONDS = 5  # after which a silent service counts as down


def _option(panel: str, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, **more)


_output = partial(_option, "Opening: give one of --relay, --command and --osdp")
_signal = partial(_option, "Lamps and tones")
_checking = partial(_option, "Checking")


def door(
    camera: Annotated[
        str,
        typer.Option(
            envvar="KNUCKLEID_CAMERA",
            metavar="SOURCE",
            help="A USB camera's number or device, an RTSP or MJPEG URL, or a video file.",
        ),
    ],
    card_reader: Annotated[
        str | None,
        typer.Option(metavar="DEVICE", help="Wait for a card from it, or from - for the input."),
    ] = None,
    public_keys: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Trust only the keys in this file. Written if missing."),
    ] = None,
    as_json: AsJson = False,
    relay: Annotated[str | None, _output("Pulse this GPIO pin.", metavar="PIN")] = None,
    pulse: Annotated[float, _output("For this many seconds.", min=0.05, max=60)] = 3,
    active_low: Annotated[bool, _output("A low pin switches it on.", "--active-low")] = False,
    command: Annotated[str | None, _output("Run this, with KNUCKLEID_SUBJECT_ID set.")] = None,
    osdp: Annotated[str | None, _output("Be a card reader on this port.", metavar="PORT")] = None,
    osdp_address: Annotated[int, _output("The reader's address.", min=0, max=126)] = 0,
    osdp_baud: Annotated[int, _output("The speed of the bus.", min=9600, max=230_400)] = 9600,
    osdp_key_file: Annotated[Path | None, _output("The secure channel's key, in hex.")] = None,
    osdp_install: Annotated[
        bool, _output("While that file is missing, let the panel set the key.", "--osdp-install")
    ] = False,
    osdp_plain: Annotated[bool, _output("Use no secure channel.", "--osdp-plain")] = False,
    card_bits: Annotated[Literal["26", "34"], _output("The Wiegand format to report.")] = "26",
    lamp: Annotated[
        list[str] | None,
        _signal("together, spread, open or refused, with its pin. Repeat it.", metavar="NAME=PIN"),
    ] = None,
    buzzer: Annotated[str | None, _signal("A passive buzzer.", metavar="PIN")] = None,
    speaker: Annotated[bool, _signal("Play the tones with aplay.", "--speaker")] = False,
    check: Annotated[bool, _checking("Try each part, and say what to mend.", "--check")] = False,
    open_: Annotated[bool, _checking("Check, and really open the door once.", "--open")] = False,
    open_card: Annotated[str, _checking("The card's number to report for that.")] = "",
) -> None:
    """Run a door: from its camera, through the service, to its lock."""
    from knuckleid.terminal.assembly import Parts, assembled
    from knuckleid.terminal.check import Checkup
    from knuckleid.terminal.outputs.command import Command
    from knuckleid.terminal.outputs.relay import Relay
    from knuckleid.terminal.sources import Source

    if sum(choice is not None for choice in (relay, command, osdp)) > 1:
        raise SetupError("Give only one of --relay, --command and --osdp.")
    make_opener: Callable[[], Opener] | None = None
    if relay is not None:
        make_opener = partial(Relay, relay, pulse, active_low=active_low)
    elif command is not None:
        make_opener = partial(Command, command)
    elif osdp is not None:
        bus = osdp_address, osdp_baud, int(card_bits), osdp_key_file, osdp_install, osdp_plain
        make_opener = partial(_osdp_reader, osdp, *bus)
    signals = _lamps(lamp or []), buzzer, speaker
    parts = Parts(Source(camera), make_opener, card_reader, *signals, public_keys)
    configure_logging()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))  # through the blocks that shut the door
    with connect(timeout=_SECONDS, retries=0) as client:
        if check or open_:
            results = Checkup(client, parts, open_card if open_ else None).run()
            raise typer.Exit(0 if all([_report(*result, as_json) for result in results]) else 1)  # noqa: C419
        with assembled(client, parts, say_json if as_json else _say_plainly) as terminal:
            terminal.run()
    raise typer.Exit(0 if terminal.camera.has_played else 1)


def _osdp_reader(*bus: Any) -> "Opener":
    try:
        from knuckleid.terminal.outputs.osdp_reader import Bus, OsdpReader
    except ImportError:
        raise SetupError("OSDP needs the extra: pip install 'knuckleid[door]'.") from None
    return OsdpReader(Bus(*bus))


def _lamps(given: list[str]) -> dict["Cue", str]:
    from knuckleid.terminal.signals import LAMPS, Cue

    pins = {name: pin for name, _, pin in (each.partition("=") for each in given)}
    if not all(name in LAMPS and pin for name, pin in pins.items()):
        raise SetupError(f"A lamp is NAME=PIN, with one of the names {', '.join(LAMPS)}.")
    return {Cue(name): pin for name, pin in pins.items()}


def _report(part: str, works: bool, detail: str, as_json: bool) -> bool:
    if as_json:
        say_json({"part": part, "works": works, "detail": detail})
    else:
        say("ok" if works else "FAILED", part, detail)
    return works


def _say_plainly(line: Mapping[str, object]) -> None:
    fields = "prompt", "decision", "error", "subject_id", "reason", "advice", "detail"
    say(*filter(None, map(line.get, fields)))
