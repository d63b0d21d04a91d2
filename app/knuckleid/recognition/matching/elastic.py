"""Elastic matching of two crease maps: every block finds its own place, near its neighbours'.

The reference is cut into square cells, and each two by two cells make a block. A block earns its
squared correlation with the probe, and pays for each pixel by which its displacement differs
from its neighbour's. Columns of blocks hang on the middle row like a comb; on such a tree,
dynamic programming finds the best total exactly.

Indices are cast to unsigned where that lets the compiler turn a loop into vector code.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.features.tiles import (
    LANES,
    PEAK,
    ROWS,
    ZERO_WORD,
    Words,
    add_products,
    byte_sum,
    store,
    tile_for,
    window_of,
)
from knuckleid.recognition.kernels import kernel

CELL = 7
# Neighbours' displacements differ by at most this many pixels each way. The tables keep as many
# unused columns on each side, so that a step sideways never reaches into another row.
REACH = 2
NEVER = np.float32(-1e9)
FULL_CORRELATION = (2 * CELL) ** 2 * 4 * PEAK**2

Tables = NDArray[np.float32]  # the last axis runs over displacements, row by row


class Discount(NamedTuple):
    """The weights of the three means that a block's gain is measured against."""

    anywhere: float = 0.25  # over all displacements: what fits anywhere
    same_row: float = 0.75  # along the finger: its outline and seams, which everybody has
    same_column: float = 0.25  # across the finger: its parallel folds


DISCOUNT = Discount()


class Displacements(NamedTuple):
    height: int  # how many displacements are tried; a multiple of 8
    width: int  # and of 16
    floor: float  # of the full correlation; keeps a nearly blank block from earning by chance
    stiffness: float  # what a pixel of difference between neighbours costs


@kernel
def match(
    probe: Words, reference: Words, down: int, right: int, search: Displacements
) -> tuple[float, int, int]:
    """The best mean gain of a block, and the middle block's displacement (down, right) there.

    The search is centred on the given displacement. At zero, the maps' middles coincide.
    """
    totals = block_gains(probe, reference, down, right, search)
    solve(totals, search)
    rows, columns = totals.shape[:2]
    root = totals[rows // 2, columns // 2]
    best = int(np.argmax(root))
    return (
        float(root[best]) / (rows * columns),
        down + best // search.width - search.height // 2,
        right + best % search.width - search.width // 2,
    )


@kernel
def block_gains(
    probe: Words, reference: Words, down: int, right: int, search: Displacements
) -> Tables:
    """What each block earns at each displacement."""
    cells = _cell_correlations(probe, reference, down, right, search)
    rows, columns, size = cells.shape[0] - 1, cells.shape[1] - 1, cells.shape[2]
    gains = np.empty((rows, columns, size), np.float32)
    scratch = np.empty((2, size), np.float32)
    for y in range(rows):
        for x in range(columns):
            energy = np.float32(0)
            for at in range(size):
                upper = cells[y, x, at] + cells[y, x + 1, at]
                lower = cells[y + 1, x, at] + cells[y + 1, x + 1, at]
                correlation = np.float32(np.int32(upper + lower))
                energy += correlation * correlation
                gains[y, x, at] = max(correlation, np.float32(0)) ** 2
            _discount(gains[y, x], energy, search, scratch)
    return gains


@kernel
def solve(tables: Tables, search: Displacements) -> None:
    """Add to each block's table the best that the blocks which hang on it can earn."""
    rows, columns, size = tables.shape
    spine, root = rows // 2, columns // 2
    scratch = np.full(size + 2 * REACH * search.width, NEVER, np.float32)
    for x in range(columns):
        for y in range(spine):
            _hand_on(tables[y, x], tables[y + 1, x], search, scratch)
        for y in range(rows - 1, spine, -1):
            _hand_on(tables[y, x], tables[y - 1, x], search, scratch)
    for x in range(root):
        _hand_on(tables[spine, x], tables[spine, x + 1], search, scratch)
    for x in range(columns - 1, root, -1):
        _hand_on(tables[spine, x], tables[spine, x - 1], search, scratch)


@kernel
def _cell_correlations(
    probe: Words, reference: Words, down: int, right: int, search: Displacements
) -> Words:
    rows, columns = round(reference.shape[0] / CELL), round(reference.shape[1] / CELL)
    height, width = rows * CELL, columns * CELL
    whole_cells = window_of(reference, 0, 0, height, width, np.int32(0))
    stride = width + search.width
    window = window_of(probe, down, right, height + search.height, stride, ZERO_WORD)
    cells = np.empty((rows, columns, search.height * search.width), np.int32)
    for y in range(0, height, CELL):
        for x in range(0, width, CELL):
            cell, total = cells[y // CELL, x // CELL], 0
            for v in range(CELL):
                for u in range(CELL):
                    total += byte_sum(whole_cells[y + v, x + u])
            for top in range(0, search.height, ROWS):
                for left in range(0, search.width, LANES):
                    start, tile = (y + top) * stride + x + left, tile_for(total)
                    for u in range(CELL):
                        for v in range(CELL):
                            word = whole_cells[y + v, x + u]
                            tile = add_products(tile, window, start + u + v * stride, stride, word)
                    store(tile, cell, top * search.width + left, search.width)
    return cells


@kernel
def _discount(table: Tables, energy: np.float32, search: Displacements, scratch: Tables) -> None:
    """Measure each gain against what the block would earn elsewhere.

    That is its mean over all displacements, and its means along the same row and column of them.
    So what fits anywhere, or anywhere along a line, earns little: parallel creases, a frame, the
    finger's outline, a JPEG grid. This is why strangers score alike on any sensor.
    """
    height, width, size = search.height, search.width, len(table)
    floor = np.float32(DISCOUNT.anywhere * energy / size + (search.floor * FULL_CORRELATION) ** 2)
    per_row, per_column = (
        np.float32(DISCOUNT.same_row / width),
        np.float32(DISCOUNT.same_column / height),
    )
    for at in range(width):
        scratch[0, at] = 0
    for start in range(0, size, width):
        total = np.float32(0)
        for x in range(width):
            total += table[np.uintp(start + x)]
            scratch[0, x] += table[np.uintp(start + x)]
        scratch[1, start] = floor + per_row * total
    for start in range(0, size, width):
        for x in range(width):
            table[np.uintp(start + x)] /= scratch[1, start] + per_column * scratch[0, x]
        for unused in range(REACH):
            table[start + unused] = table[start + width - 1 - unused] = NEVER


@kernel
def _hand_on(child: Tables, parent: Tables, search: Displacements, scratch: Tables) -> None:
    """Sideways into the scratch table, which has spare rows, then up and down into the parent."""
    cost, first = np.float32(search.stiffness), REACH * search.width + REACH
    for at in range(len(child) - 2 * REACH):
        scratch[np.uintp(first + at)] = _best_nearby(child, at, 1, cost)
    for at in range(len(child)):
        parent[at] += _best_nearby(scratch, at, search.width, cost)


@kernel
def _best_nearby(table: Tables, first: int, step: int, cost: np.float32) -> np.float32:
    best = NEVER
    for nth in range(2 * REACH + 1):
        value = table[np.uintp(first + nth * step)] - cost * np.float32(abs(nth - REACH))
        best = value if value > best else best
    return best
