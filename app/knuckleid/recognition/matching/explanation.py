"""Which parts of two crops match, for a person to look at."""

from dataclasses import dataclass

import numpy as np

from knuckleid.recognition.features.probe import POSES, Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.confirmation import CONFIRMING, best_alignment
from knuckleid.recognition.matching.elastic import CELL, REACH, Tables, block_gains, solve

STRONG_GAIN = 9  # what the better blocks of a true match earn; a stranger's earn about 3

Block = tuple[int, int]  # row and column


@dataclass(frozen=True)
class BlockMatch:
    """Centres and sizes are fractions of a crop's width and height."""

    probe_x: float
    probe_y: float
    reference_x: float
    reference_y: float
    width: float
    height: float
    strength: float  # 0 to 1


def explain(probe: Probe, template: Template) -> list[BlockMatch]:
    """Where the match behind `pair_score` put each block of the template."""
    _, down, right, pose = best_alignment(probe, template)
    fine = probe.fine(pose)
    gains = block_gains(fine, template.fine, 2 * down, 2 * right, CONFIRMING.fine)
    rows, columns = gains.shape[:2]
    # Points are complex numbers here, measured from the middle of their map.
    first = complex(2 * right - CONFIRMING.fine.width // 2, 2 * down - CONFIRMING.fine.height // 2)
    unturn = np.exp(1j * np.radians(POSES[pose]))
    height, width = template.fine.shape
    matches = []
    for (row, column), place in _best_places(gains).items():
        centre = CELL * complex(column - (columns - 1) / 2, row - (rows - 1) / 2)
        shift = first + complex(place % CONFIRMING.fine.width, place // CONFIRMING.fine.width)
        found = complex((centre + shift) * unturn)
        matches.append(
            BlockMatch(
                probe_x=0.5 + found.real / fine.shape[1],
                probe_y=0.5 + found.imag / fine.shape[0],
                reference_x=0.5 + centre.real / width,
                reference_y=0.5 + centre.imag / height,
                width=2 * CELL / width,
                height=2 * CELL / height,
                strength=min(1.0, float(gains[row, column, place]) / STRONG_GAIN),
            )
        )
    return [each for each in matches if 0 <= each.probe_x <= 1 and 0 <= each.probe_y <= 1]


def _best_places(gains: Tables) -> dict[Block, int]:
    """Walk the solved tree outwards from its root."""
    totals = gains.copy()
    solve(totals, CONFIRMING.fine)
    rows, columns, size = totals.shape
    spine, root = rows // 2, columns // 2
    displacements = np.stack(np.divmod(np.arange(size), CONFIRMING.fine.width), axis=1)
    places = {(spine, root): int(totals[spine, root].argmax())}
    outwards = sorted(
        np.ndindex(rows, columns), key=lambda b: (abs(b[0] - spine), abs(b[1] - root))
    )
    for row, column in outwards[1:]:
        parent = (spine, _nearer(column, root)) if row == spine else (_nearer(row, spine), column)
        steps = np.abs(displacements - displacements[places[parent]])
        net = totals[row, column] - CONFIRMING.fine.stiffness * steps.sum(axis=1)
        places[row, column] = int(np.where(steps.max(axis=1) <= REACH, net, -np.inf).argmax())
    return places


def _nearer(index: int, goal: int) -> int:
    return index + 1 if index < goal else index - 1
