"""The templates that were used last. A large gallery's do not all fit in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence

from knuckleid.recognition.features.template import Template

CAPACITY = 2560  # about 80 MB

Load = Callable[[Sequence[int]], Mapping[int, Template]]


class TemplateCache:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._templates: OrderedDict[int, Template] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, sample_ids: Iterable[int]) -> dict[int, Template]:
        """Without those that `load` no longer has. The missing ones are loaded in one call."""
        wanted = set(sample_ids)
        with self._lock:
            found = {key: self._templates.pop(key) for key in wanted if key in self._templates}
            self._templates.update(found)
        if missing := wanted - found.keys():
            loaded = self._load(sorted(missing))
            found.update(loaded)
            with self._lock:
                self._templates.update(loaded)
                while len(self._templates) > CAPACITY:
                    self._templates.popitem(last=False)
        return found

    def forget(self, sample_ids: Iterable[int]) -> None:
        with self._lock:
            for key in sample_ids:
                self._templates.pop(key, None)
