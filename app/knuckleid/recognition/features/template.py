"""What is kept of an enrolled crop for confirming a match. It depends on no model."""

import struct
from dataclasses import dataclass
from typing import Self

import numpy as np

from knuckleid.errors import StaleFormatError
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.creases import coarse_creases, fine_creases, surface_of
from knuckleid.recognition.features.tiles import Words

TEMPLATE_VERSION = 2  # raise it with any change to the crease maps
HEADER = struct.Struct("<IHH")  # version, then the coarse map's height and width


@dataclass(frozen=True, eq=False)
class Template:
    coarse: Words
    fine: Words  # twice as high and as wide

    @classmethod
    def of(cls, crop: Crop) -> Self:
        surface = surface_of(crop)
        return cls(coarse_creases(surface).to_map(), fine_creases(surface).to_map())

    def to_bytes(self) -> bytes:
        header = HEADER.pack(TEMPLATE_VERSION, *self.coarse.shape)
        return header + self.coarse.tobytes() + self.fine.tobytes()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        version, height, width = HEADER.unpack_from(content)
        if version != TEMPLATE_VERSION:
            raise StaleFormatError(f"The template has version {version}, not {TEMPLATE_VERSION}.")
        words = np.frombuffer(content, np.int32, offset=HEADER.size).copy()
        coarse, fine = words[: height * width], words[height * width :]
        return cls(coarse.reshape(height, width), fine.reshape(2 * height, 2 * width))
