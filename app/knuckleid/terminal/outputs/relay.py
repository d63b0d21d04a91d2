"""Opening a door with a pulse on a relay."""

from knuckleid.client.tokens import Claims
from knuckleid.terminal.gpio import claiming


class Relay:
    def __init__(self, pin: str, seconds: float, *, active_low: bool = False) -> None:
        self._seconds = seconds
        with claiming(pin) as gpiozero:  # off from the first moment, whatever a crash left behind
            self._device = gpiozero.DigitalOutputDevice(
                pin, active_high=not active_low, initial_value=False
            )

    def open(self, claims: Claims) -> None:
        # A thread of gpiozero ends the pulse, even if the rest of the terminal hangs.
        self._device.blink(on_time=self._seconds, off_time=0, n=1)

    def fault(self) -> None:
        return None

    def close(self) -> None:
        self._device.off()
        self._device.close()
