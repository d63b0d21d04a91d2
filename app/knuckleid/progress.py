"""How long work tells of its progress."""

from collections.abc import Callable

# Told the stage and a share that is done, from 0 to 1. It may raise, to cancel the work.
Progress = Callable[[str, float], object]
