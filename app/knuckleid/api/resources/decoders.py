"""Bounding the work on a request's images.

An ordinary JPEG or PNG is decoded in the request's thread. Any other file goes to a process of
low priority, which has limits on its time and memory and can be killed.
"""

import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from knuckleid.api.resources import decoder_process
from knuckleid.api.resources.pools import Result
from knuckleid.errors import (
    ImageTooLargeError,
    InvalidRequestError,
    KnuckleidError,
    RequestTooLargeError,
    UnavailableError,
    UnreadableImageError,
)
from knuckleid.recognition.capture import decoding
from knuckleid.recognition.capture.cost import plain_cost
from knuckleid.recognition.capture.images import DECODER

_LIGHT_COST = 16_000_000  # a door's few frames, or one photo from a phone
_MAX_COST = 400_000_000
_TOO_COSTLY = (
    "The images have more than 100 megapixels together, where a baseline JPEG counts for a quarter."
    " Send fewer at once."
)


class _Decoder:
    """The server's end of a `decoder_process`."""

    def __init__(self) -> None:
        words = [sys.executable, "-P", "-W", "ignore", "-m", decoder_process.__name__]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        requests, results = self.process.stdin, self.process.stdout
        assert requests and results
        try:
            pickle.dump((function, arguments), requests, protocol=5)
            requests.flush()
            result: Any = pickle.load(results)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(result, KnuckleidError):
            raise result
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()

    def _cause_of_death(self) -> KnuckleidError:
        self.close()
        match -self.process.returncode:
            case signal.SIGPROF:
                return ImageTooLargeError("The images take too long to decode.")
            case signal.SIGSEGV | signal.SIGABRT | signal.SIGBUS | signal.SIGFPE:
                return UnreadableImageError("The image is damaged: its decoder crashed.")
        return UnavailableError("The decoder was stopped, perhaps for lack of memory. Try again.")


class Decoders:
    """The idle decoder processes. The first is started when a file needs it."""

    def __init__(self) -> None:
        self._idle: list[_Decoder] = []

    def take(self) -> _Decoder:
        with suppress(IndexError):
            while (decoder := self._idle.pop()).process.poll() is not None:
                decoder.close()
            return decoder
        return _Decoder()

    def give_back(self, decoder: _Decoder) -> None:
        self._idle.append(decoder)

    def close(self) -> None:
        for decoder in self._idle:
            decoder.close()


class ImageWork:
    """The decoding of one request's files, which ends early if the caller leaves."""

    def __init__(self, files: Sequence[bytes], decoders: Decoders) -> None:
        self._decoders = decoders
        costs = [plain_cost(content) for content in files]
        self._unusual = [it for it, cost in zip(files, costs, strict=True) if cost is None]
        self._plain_cost = sum(filter(None, costs))
        self._decoder: _Decoder | None = None
        self._is_abandoned = False
        self._lock = threading.Lock()  # so that a decoder is never killed once it is given back

    @property
    def is_costly(self) -> bool:
        return bool(self._unusual) or self._plain_cost > _LIGHT_COST

    def run(self, work: Callable[[], Result]) -> Result:
        """Run the request's service, in a context of its own."""
        self._require_caller()
        DECODER.set(self._decode)
        try:
            self._require_affordable()
            return work()
        finally:
            with self._lock:
                decoder, self._decoder = self._decoder, None
            if decoder and self._is_abandoned:
                decoder.close()
            elif decoder:
                self._decoders.give_back(decoder)

    def abandon(self) -> None:
        with self._lock:
            self._is_abandoned = True
            if self._decoder:
                self._decoder.process.kill()

    def _require_affordable(self) -> None:
        total = self._plain_cost
        if self._unusual:
            self._decoder = self._decoders.take()
            total += self._decoder.call(decoder_process.begin_request, self._unusual)
        if total > _MAX_COST:
            raise RequestTooLargeError(_TOO_COSTLY)

    def _decode(self, content: bytes, enough_side: int) -> decoding.Decoded:
        self._require_caller()
        if self._decoder and content in self._unusual:
            return self._decoder.call(decoding.decode, content, enough_side)
        return decoding.decode(content, enough_side)

    def _require_caller(self) -> None:
        if self._is_abandoned:
            raise InvalidRequestError("The caller has left.")
