"""Opening a door by running a command."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from knuckleid.client.tokens import Claims
from knuckleid.terminal.outputs import OutputError

_MOST_SECONDS, _GRACE_SECONDS = 20, 2


class Command:
    """Runs a program with no shell. Who it opens for is in the environment, never in its words."""

    def __init__(self, line: str) -> None:
        try:
            self._words = shlex.split(line)
        except ValueError as error:
            raise OutputError(f"The command cannot be read: {error}.") from None
        if not self._words or not shutil.which(self._words[0]):
            raise OutputError("The command's program was not found, or is not executable.")
        self._waiting: list[threading.Thread] = []
        self._fault: str | None = None

    def open(self, claims: Claims) -> None:
        # The terminal's own variables hold its key and the camera's password.
        variables = {k: v for k, v in os.environ.items() if not k.startswith("KNUCKLEID_")} | {
            "KNUCKLEID_SUBJECT_ID": claims.sub,
            "KNUCKLEID_CARD": claims.card or "",
            "KNUCKLEID_DOOR": claims.door,
            "KNUCKLEID_GALLERY": claims.gallery,
        }
        try:
            process = subprocess.Popen(
                self._words,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr.fileno(),
                start_new_session=True,  # so that Ctrl-C cannot stop it before it shuts the door
            )
        except OSError as error:
            raise OutputError(f"The command cannot be run: {error.strerror}.") from None
        waiting = threading.Thread(target=self._wait, args=[process])
        self._waiting = [*filter(threading.Thread.is_alive, self._waiting), waiting]
        waiting.start()

    def fault(self) -> str | None:
        return self._fault

    def close(self) -> None:
        for waiting in self._waiting:
            waiting.join()

    def _wait(self, process: subprocess.Popen[bytes]) -> None:
        for seconds, ending in ((_MOST_SECONDS, signal.SIGTERM), (_GRACE_SECONDS, signal.SIGKILL)):
            with suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
                break
            os.killpg(process.pid, ending)
        status = process.wait()
        self._fault = f"The command ended with status {status}." if status else None
