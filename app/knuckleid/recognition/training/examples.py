"""What a training learns from: the enrolled knuckles, their mirror images, and jittered copies."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knuckleid.anatomy import Position
from knuckleid.recognition.arrays import Field
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.creases import coarse_creases, moved, surface_of
from knuckleid.recognition.features.probe import POSES, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.features.tiles import Words
from knuckleid.recognition.matching.confirmation import (
    best_alignment,
    is_same_finger,
    near_alignment,
)


@dataclass(frozen=True)
class Jitter:
    """What the search over poses and shifts leaves for the features to ignore."""

    turn: float = 6  # degrees: a little over half the step between two poses
    zoom: float = 0.1  # no pose undoes a change of size
    shift: float = 2  # pixels: half a cell of the grid


JITTER = Jitter()


class FingerClass(NamedTuple):
    """One class for LDA: the samples of one finger."""

    subject: int
    surfaces: list[Field]


def knuckles_of(
    crops: Sequence[Crop], subjects: Sequence[int], positions: Sequence[int]
) -> Iterator[FingerClass]:
    """A hand's samples know their finger. A subject's other crops are matched to tell theirs."""
    crops_of = defaultdict(list)
    for crop, subject, position in zip(crops, subjects, positions, strict=True):
        crops_of[subject, position].append(crop)
    for (subject, position), left in crops_of.items():
        while left:
            first, *others = left
            template, surfaces, left = Template.of(first), [surface_of(first)], []
            for crop in others:
                if (surface := _laid_over(Probe(crop, Position(position)), template)) is None:
                    left.append(crop)
                else:
                    surfaces.append(surface)
            yield FingerClass(subject, surfaces)


def _laid_over(probe: Probe, template: Template) -> Field | None:
    """The probe moved onto the template, unless it shows another finger.

    The search undoes shifts, so LDA should spend itself on the differences that remain.
    """
    if not probe.position and not is_same_finger(probe, template):
        return None
    _, down, right, pose = (near_alignment if probe.position else best_alignment)(probe, template)
    return moved(surface_of(probe.crop), POSES[pose], right=-2 * right, down=-2 * down)


def with_mirrors(knuckles: Sequence[FingerClass]) -> list[FingerClass]:
    """A mirrored knuckle is as good as another person's, which makes four classes of each."""
    return [
        FingerClass(subject, [surface[::down, ::along] for surface in surfaces])
        for down, along in itertools.product((1, -1), repeat=2)
        for subject, surfaces in knuckles
    ]


def grid_of(surface: Field) -> Words:
    return coarse_creases(surface).to_grid()


def jittered_grid(surface: Field, rng: np.random.Generator) -> Words:
    turn, zoom, right, down = rng.uniform(-1, 1, 4) * (
        JITTER.turn,
        JITTER.zoom,
        JITTER.shift,
        JITTER.shift,
    )
    return grid_of(moved(surface, turn, 1 + zoom, right, down))
