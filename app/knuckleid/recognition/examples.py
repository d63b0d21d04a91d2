"""What a training learns from: the enrolled knuckles, their mirror images, and jittered copies."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knuckleid.recognition.confirmation import pair_score
from knuckleid.recognition.creases import Field, coarse_creases, moved, surface_of
from knuckleid.recognition.decision import VERIFY_RATE, threshold_for
from knuckleid.recognition.images import Crop
from knuckleid.recognition.probe import Probe
from knuckleid.recognition.template import Template
from knuckleid.recognition.tiles import Words

# What the search over poses and shifts leaves for the features to ignore.
MOST_TURN, MOST_ZOOM, MOST_SHIFT = 6, 0.1, 2


class Knuckle(NamedTuple):
    """One class for LDA: the samples of one finger."""

    subject: int
    surfaces: list[Field]


def knuckles_of(crops: Sequence[Crop], subjects: Sequence[int]) -> Iterator[Knuckle]:
    """A subject may have several fingers, and nobody says which sample shows which."""
    crops_of = defaultdict(list)
    for crop, subject in zip(crops, subjects, strict=True):
        crops_of[subject].append(crop)
    for subject, left in crops_of.items():
        while left:
            first, *others = left
            template, same, left = Template.of(first), [first], []
            for crop in others:
                is_same = pair_score(Probe(crop), template) >= threshold_for(VERIFY_RATE, 1)
                (same if is_same else left).append(crop)
            yield Knuckle(subject, [surface_of(crop) for crop in same])


def with_mirrors(knuckles: Sequence[Knuckle]) -> list[Knuckle]:
    """A mirrored knuckle is as good as another person's, which makes four classes of each."""
    return [
        Knuckle(subject, [surface[::down, ::along].copy() for surface in surfaces])
        for down, along in itertools.product((1, -1), repeat=2)
        for subject, surfaces in knuckles
    ]


def grid_of(surface: Field) -> Words:
    return coarse_creases(surface).to_grid()


def jittered_grid(surface: Field, rng: np.random.Generator) -> Words:
    turn, zoom, right, down = rng.uniform(-1, 1, 4) * (MOST_TURN, MOST_ZOOM, MOST_SHIFT, MOST_SHIFT)
    return grid_of(moved(surface, turn, 1 + zoom, right, down))
