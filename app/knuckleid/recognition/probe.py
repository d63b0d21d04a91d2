"""A crop to be recognised, in each pose in which the finger may have been held."""

from collections.abc import Sequence

from knuckleid.recognition.creases import coarse_creases, fine_creases, moved, surface_of
from knuckleid.recognition.images import Crop
from knuckleid.recognition.model import Model
from knuckleid.recognition.tiles import Words

# In degrees. Elastic matching absorbs what is left, up to about six either way.
TURNS = (0, -9, 9)
# A pose is an index into this: each turn, and then each turn upside down.
POSES = (*TURNS, *(180 + turn for turn in TURNS))


class Probe:
    def __init__(self, crop: Crop) -> None:
        upright = surface_of(crop)
        self._surfaces = [moved(upright, turn) if turn else upright for turn in TURNS]
        self._creases = [coarse_creases(surface) for surface in self._surfaces]
        maps = [creases.to_map() for creases in self._creases]
        self.coarse = [_way_up(words, pose) for pose, words in enumerate(2 * maps)]
        self._fine: dict[int, Words] = {}
        self._queries: dict[tuple[Model, int], Words] = {}

    def grid(self, pose: int) -> Words:
        return _way_up(self._creases[pose % len(TURNS)].to_grid(), pose)

    def queries(self, model: Model, pose: int) -> Words:
        """Kept, since a probe is searched for more than once."""
        if (model, pose) not in self._queries:
            self._queries[model, pose] = model.queries(self.grid(pose))
        return self._queries[model, pose]

    def fine(self, pose: int) -> Words:
        """Made when first needed: most matches need only one."""
        turn = pose % len(TURNS)
        if turn not in self._fine:
            self._fine[turn] = fine_creases(self._surfaces[turn]).to_map()
        return _way_up(self._fine[turn], pose)


Pictures = Sequence[Sequence[Probe]]  # for each picture, the knuckles in it


def _way_up(words: Words, pose: int) -> Words:
    """A line has no head or tail, so the map of a picture upside down is its map upside down."""
    return words if pose < len(TURNS) else words[::-1, ::-1].copy()
