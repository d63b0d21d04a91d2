"""A real OSDP panel on a pseudo-terminal, and what a token states."""

import os
import tty
from contextlib import contextmanager, suppress

import osdp

from knuckleid.client.tokens import Claims

KEY = bytes(range(16))


def claims(subject="ana", card=None):
    return Claims.model_construct(sub=subject, card=card, gallery="default", door="front")


class Line(osdp.Channel):
    """The panel's end of a serial line. The reader opens `port`."""

    def __init__(self):
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)

    def read(self, max_bytes):
        with suppress(BlockingIOError):
            return os.read(self._near, max_bytes)
        return b""

    def write(self, buf):
        return os.write(self._near, buf)

    def flush(self):
        self.read(4096)

    def close(self):
        os.close(self._near)
        os.close(self._far)


@contextmanager
def panel_on(line, key=KEY, flags=(osdp.LibFlag.EnforceSecure,)):
    info = osdp.PDInfo(0, line, key, flags=list(flags) if key else [])
    panel = osdp.ControlPanel([info], osdp.LogLevel.Critical)
    panel.start()
    try:
        yield panel
    finally:
        panel.teardown()


def bits_of(event):
    return "".join(f"{byte:08b}" for byte in event.data)[: event.bits]
