"""The memory that the server processes of one `serve` share, for /readyz and /metrics.

It is a file with no name, so no cleaner can remove it, and it goes with the last process.
"""

import mmap
import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

_MOST_COUNTS = 8192
_SLOT_BYTES = 1 << 20  # only the pages that are written to take memory
_NAMES_START = 8 * _MOST_COUNTS
_MODELS, _UNDER_WAY, _FIRST_NAMED = range(3)


class Slot:
    """The numbers of one process: an array of them, then their names, a line each.

    Only that process writes here. One that replaces it counts on from where it stopped.
    """

    def __init__(self, descriptor: int, position: int) -> None:
        self._memory = mmap.mmap(descriptor, _SLOT_BYTES, offset=position * _SLOT_BYTES)
        self._values = memoryview(self._memory)[:_NAMES_START].cast("d")
        self._positions: dict[str, int] = {}

    @property
    def models(self) -> float:
        """A checksum of the models that the process has loaded. 0 until it is ready."""
        return self._values[_MODELS]

    @models.setter
    def models(self, checksum: float) -> None:
        self._values[_MODELS] = checksum

    @property
    def under_way(self) -> float:
        return self._values[_UNDER_WAY]

    @under_way.setter
    def under_way(self, requests: float) -> None:
        self._values[_UNDER_WAY] = requests

    def vacate(self) -> None:
        """For the parent to call once the process has died."""
        self.models = self.under_way = 0

    def add(self, name: str, amount: float = 1) -> None:
        if name not in self._positions:
            if name not in self._read_positions():
                self._memory.seek(self._end)
                self._memory.write(f"{name}\n".encode())
            self._positions = self._read_positions()
        self._values[self._positions[name]] += amount

    def counts(self) -> dict[str, float]:
        return {name: self._values[at] for name, at in self._read_positions().items()}

    @property
    def _end(self) -> int:
        return self._memory.find(b"\0", _NAMES_START)

    def _read_positions(self) -> dict[str, int]:
        *names, _unfinished = self._memory[_NAMES_START : self._end].decode().split("\n")
        return {name: position for position, name in enumerate(names, _FIRST_NAMED)}


@dataclass(frozen=True)
class Peers:
    """All the processes' slots, as the one at `position` sees them."""

    descriptor: int
    position: int = 0

    @classmethod
    def create(cls, size: int = 1) -> Self:
        descriptor = os.memfd_create("knuckleid")
        os.ftruncate(descriptor, size * _SLOT_BYTES)
        return cls(descriptor)

    @cached_property
    def slots(self) -> list[Slot]:
        size = os.fstat(self.descriptor).st_size // _SLOT_BYTES
        return [Slot(self.descriptor, position) for position in range(size)]

    @property
    def own(self) -> Slot:
        return self.slots[self.position]

    def have_same_models(self) -> bool:
        return all(slot.models == self.own.models for slot in self.slots)

    def totals(self) -> dict[str, float]:
        totals = Counter[str]()
        for slot in self.slots:
            totals.update(slot.counts())
        return dict(totals)

    def close(self) -> None:
        os.close(self.descriptor)
