"""Loads and runs the two hand models."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, LifoQueue

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from knuckleid.errors import SetupError
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.axis import Axis
from knuckleid.recognition.capture.images import Pixels

_folder = Path(__file__).with_name("weights")  # filled when the package is built
_first_load = threading.Lock()  # taken by that load, and never released


def use_models_in(folder: Path | None) -> None:
    """Call it before the first picture. None keeps the models that come with the package."""
    global _folder
    _folder = folder or _folder


class Network:
    """One model. An interpreter serves one thread at a time, so a busy process loads more."""

    def __init__(self, file_name: str, side: int, border: int) -> None:
        self._file_name, self.side, self._border = file_name, side, border
        self._idle: LifoQueue[_Loaded] = LifoQueue()

    def __call__(self, pixels: Pixels, box: Axis) -> list[Field]:
        """The outputs for the square that is one step of `box` wide, around its origin."""
        square = box.strip(pixels, (-0.5, 0.5), 1, self.side, border=self._border)
        colour = square if square.ndim == 3 else cv2.cvtColor(square, cv2.COLOR_GRAY2RGB)
        try:
            loaded = self._idle.get_nowait()
        except Empty:
            loaded = _Loaded(_folder / self._file_name)
        outputs = loaded.run(colour)
        self._idle.put(loaded)
        return outputs


class _Loaded:
    def __init__(self, path: Path) -> None:
        try:
            self._interpreter = Interpreter(str(path), num_threads=1)
        except ValueError as error:
            raise SetupError(f"A hand model cannot be loaded: {error}") from error
        with _silenced_the_first_time():
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        by_name = sorted(self._interpreter.get_output_details(), key=lambda each: each["name"])
        self._outputs = [output["index"] for output in by_name]

    def run(self, colour: Field) -> list[Field]:
        np.multiply(colour, np.float32(1 / 255), out=self._input()[0])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


@contextmanager
def _silenced_the_first_time() -> Iterator[None]:
    """Hide the line that LiteRT writes to standard error once a process, and has no switch for."""
    if not _first_load.acquire(blocking=False):
        yield
        return
    with open(os.dup(2), "wb") as errors, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(errors.fileno(), 2)


PALM_MODEL = Network("palm_detection_full.tflite", 192, cv2.BORDER_CONSTANT)
LANDMARK_MODEL = Network("hand_landmark_full.tflite", 224, cv2.BORDER_REPLICATE)
