"""Opening a door by acting as an OSDP card reader. The site's panel then decides."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import osdp
import serial
from osdp import Capability, LibFlag, commands, events

from knuckleid.client.tokens import Claims
from knuckleid.terminal.outputs import OutputError
from knuckleid.terminal.outputs.wiegand import wiegand

_DELIVERY_SECONDS = 2  # a card that the panel has not fetched by then must not open later
_KEY_BYTES = 16
# Panels expect a lamp and a buzzer of every reader, and take a refusal of them for a fault.
_CAPABILITIES = (Capability.CardDataFormat, Capability.LEDControl, Capability.AudibleControl)


@dataclass(frozen=True)
class Bus:
    port: str
    address: int = 0
    baud: int = 9600
    card_bits: int = 26
    key_file: Path | None = None  # of the secure channel, in hexadecimal
    install: bool = False  # while there is no key file, let the panel set the key
    plain: bool = False


class _Port(osdp.Channel):
    """A serial port that is opened again after its adapter was unplugged."""

    def __init__(self, bus: Bus) -> None:
        try:
            self._serial = serial.Serial(bus.port, bus.baud, timeout=0, exclusive=True)
        except OSError as error:
            raise OutputError(
                f"The OSDP port cannot be opened: {error}. Is the user in the group `dialout`?"
            ) from None

    def read(self, max_bytes: int) -> bytes:
        try:
            if not self._serial.is_open:
                self._serial.open()
            return bytes(self._serial.read(max_bytes))
        except OSError:
            self.close()
            return b""

    def write(self, buf: bytes) -> int:
        with suppress(OSError):
            self._serial.write(buf)
        return len(buf)

    def flush(self) -> None:
        self.read(4096)

    def close(self) -> None:
        self._serial.close()


class OsdpReader:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        key, flags = _security(bus)
        self._has_key = key is not None
        self._port = _Port(bus)
        self._expiry: threading.Timer | None = None
        self._device = osdp.PeripheralDevice(
            osdp.PDInfo(bus.address, self._port, key, flags=flags, baud_rate=bus.baud),
            osdp.PDCapabilities([(capability, 1, 1) for capability in _CAPABILITIES]),
            osdp.LogLevel.Critical,
            self._answer,
        )
        self._device.start()

    def open(self, claims: Claims) -> None:
        data = wiegand(claims.card, self._bus.card_bits)
        if fault := self.fault():
            raise OutputError(fault)
        self._withdraw()
        if not self._device.submit_event(events.CardRead(data=data, bits=self._bus.card_bits)):
            raise OutputError("The card could not be handed to the OSDP panel.")
        self._expiry = threading.Timer(_DELIVERY_SECONDS, self._device.flush_events)
        self._expiry.start()

    def fault(self) -> str | None:
        bus = self._bus
        if not self._device.is_online():
            return f"No OSDP panel polls address {bus.address} at {bus.baud} baud. Check the wires."
        if not (bus.plain or (self._has_key and self._device.is_sc_active())):
            return "The OSDP panel has opened no secure channel. Give both the same key."
        return None

    def close(self) -> None:
        self._withdraw()
        self._device.teardown()
        self._port.close()

    def _withdraw(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        self._device.flush_events()

    def _answer(self, command: osdp.Command) -> osdp.Command | None:
        self._device.get_command(timeout=-1)  # libosdp also queues each, for ever
        match command:
            case commands.Keyset(data=key) if self._bus.key_file:
                try:
                    _write_key(self._bus.key_file, key)
                except OSError:  # the panel must not use a key that a restart would forget
                    raise osdp.NakError(osdp.NakCode.Record) from None
                self._has_key = True
            case commands.Status(type=osdp.StatusReportType.Local):
                return commands.Status(type=command.type, report=bytes(2))  # no tamper, power good
            case commands.LED() | commands.Buzzer():
                pass
            case _:
                raise osdp.NakError(osdp.NakCode.Record)
        return None


def _security(bus: Bus) -> tuple[bytes | None, list[LibFlag]]:
    if bus.plain:
        return None, []
    if bus.key_file and bus.key_file.exists():
        with suppress(ValueError):
            if len(key := bytes.fromhex(bus.key_file.read_text())) == _KEY_BYTES:
                return key, [LibFlag.EnforceSecure]
        raise OutputError(f"{bus.key_file} must hold the OSDP key as 32 hexadecimal digits.")
    if bus.key_file and bus.install:
        return None, [LibFlag.InstallMode]
    raise OutputError(
        "OSDP needs the key of its secure channel in --osdp-key-file. To let the panel set it, add "
        "--osdp-install. For a panel with no secure channel, give --osdp-plain."
    )


def _write_key(path: Path, key: bytes) -> None:
    draft = path.with_name(f"{path.name}.new")
    draft.touch(0o600)
    with draft.open("w") as file:
        file.write(key.hex())
        file.flush()
        os.fsync(file)
    draft.replace(path)
