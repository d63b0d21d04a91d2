"""A process that decodes the files which could take long, take much memory, or crash a decoder.

It reads pickled calls from standard input, and writes each result or error to standard output.
"""

import os
import pickle
import resource
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from knuckleid.errors import KnuckleidError
from knuckleid.recognition.capture.cost import cost

SECONDS_FOR_A_REQUEST = 30  # of processor time; several times what the largest pictures take
_MOST_BYTES = 2 << 30  # the largest WebP takes 1.1 GB
_NICENESS = 10


def begin_request(files: Sequence[bytes]) -> int:
    """Start the request's time, and add up the cost of those of its files that can be opened."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS_FOR_A_REQUEST)  # whose signal ends the process
    total = 0
    for content in files:
        with suppress(KnuckleidError):  # decoding will report it, with the file's position
            total += cost(content)
    return total


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it is for the server to stop things in order
    os.nice(_NICENESS)
    with suppress(ValueError):  # the limit is lower already
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    with suppress(OSError):  # if memory runs out, the kernel is to kill this and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the server has gone
        while True:
            _answer()


def _answer() -> None:
    function, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = function(*arguments)
    except KnuckleidError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer, protocol=5)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
