"""A crop to be recognised, in each pose in which the finger may have been held."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from knuckleid.anatomy import Position
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.creases import coarse_creases, fine_creases, moved, surface_of
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.tiles import Words

# In degrees. Elastic matching absorbs what is left, up to about six either way.
TURNS = (0, -9, 9)
# A pose is an index into this: each turn, as is and upside down.
POSES = tuple(turn + way_up for turn in TURNS for way_up in (0, 180))
UPRIGHT = 0
# Fingers that touch are up to a fifth narrower by their outline than by landmarks. Version 0.1.0
# cut all crops by the outline, as close-ups still are.
OUTLINE_ZOOM = 1.16


class _Turned:
    def __init__(self, upright: Field, turn: int) -> None:
        self.surface = moved(upright, turn) if turn else upright
        self.creases = coarse_creases(self.surface)
        self.coarse = self.creases.to_map()
        self.fine: Words | None = None


class Probe:
    """Each map is made when first needed, and kept. Most matches need only the upright ones."""

    def __init__(self, crop: Crop, position: Position = Position.UNKNOWN) -> None:
        self.crop, self.position = crop, position
        self.matches: dict[Hashable, tuple[float, int, int]] = {}  # see `confirmation._match`
        self._turns: dict[int, _Turned] = {}
        self._queries: dict[tuple[FeatureModel, int], Words] = {}

    @cached_property
    def mirrored(self) -> "Probe":
        """As a mirrored camera shows it."""
        return Probe(self.crop[::-1].copy(), self.position.mirrored)

    @cached_property
    def reflected(self) -> "Probe":
        """Its creases mirrored, but taken for the same finger: a stranger of just its kind."""
        return Probe(self.mirrored.crop, self.position)

    @cached_property
    def rescaled(self) -> "Probe":
        """At the scale that the other finder tends to give the same finger."""
        zoom = OUTLINE_ZOOM if self.position else 1 / OUTLINE_ZOOM
        zoomed = moved(self.crop.astype(np.float32), 0, zoom)
        return Probe(zoomed.clip(0, 255).astype(np.uint8), self.position)

    @cached_property
    def _upright(self) -> Field:
        return surface_of(self.crop)

    def queries(self, model: FeatureModel, turn: int) -> Words:
        """They serve both ways up."""
        if (model, turn) not in self._queries:
            self._queries[model, turn] = model.queries(self._turned(turn).creases.to_grid())
        return self._queries[model, turn]

    def coarse(self, pose: int) -> Words:
        return _way_up(self._turned(TURNS[pose // 2]).coarse, pose)

    def fine(self, pose: int) -> Words:
        turned = self._turned(TURNS[pose // 2])
        if turned.fine is None:
            turned.fine = fine_creases(turned.surface).to_map()
        return _way_up(turned.fine, pose)

    def _turned(self, turn: int) -> _Turned:
        if turn not in self._turns:
            self._turns[turn] = _Turned(self._upright, turn)
        return self._turns[turn]


Pictures = Sequence[Sequence[Probe]]  # for each picture, the knuckles in it


class Positioned(Protocol):
    @property
    def position(self) -> Position: ...


def is_hand(knuckles: Sequence[Positioned]) -> bool:
    """Whether one picture's knuckles are those of a whole hand, each of a known finger."""
    return any(knuckle.position for knuckle in knuckles)


def _way_up(words: Words, pose: int) -> Words:
    """A line has no head or tail, so the map of a picture upside down is its map upside down."""
    return words[::-1, ::-1].copy() if pose % 2 else words
